package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitecturePageTest {
    /** A capitalised name at the start of a code span, such as {@code Engine} in {@code Engine.handler}. */
    private static final Pattern CLASS_NAME = Pattern.compile("`([A-Z][a-z]\\w*)");

    @Test
    void everyClassThatThePageNamesExists() throws IOException {
        List<String> named = CLASS_NAME
                .matcher(Files.readString(Path.of("docs/architecture.md")))
                .results()
                .map(match -> match.group(1) + ".java")
                .toList();
        try (Stream<Path> sources = Files.walk(Path.of("src"))) {
            List<String> files =
                    sources.map(file -> file.getFileName().toString()).toList();
            assertThat(named).contains("EventPipeline.java");
            assertThat(named).filteredOn(name -> !files.contains(name)).isEmpty();
        }
    }
}
