package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.trellis.model.ModelFiles;
import dev.trellis.support.Child;
import dev.trellis.support.StandInRegistry;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs each page's {@code sh} blocks as one script, on free ports, and looks for the lines of its {@code text} blocks in
 * the output; "..." stands for anything. Blocks marked {@code shell} are for things that cannot run here. The pages that
 * need kcat and Python run when PYTHON names an interpreter with hmmlearn and confluent-kafka, as in CI.
 */
class DocsIT {
    @TempDir
    Path folder;

    private static List<String> blocks(Path page, String language) {
        try {
            return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                    .matcher(Files.readString(page))
                    .results()
                    .map(block -> block.group(1))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Stream<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(
                    docs.filter(file -> file.toString().endsWith(".md")).sorted(), Stream.of(Path.of("README.md")))
                    .toList()
                    .stream();
        }
    }

    static Stream<Path> pagesWithCommands() throws IOException {
        return pages().filter(page -> !blocks(page, "sh").isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pagesWithCommands")
    @EnabledIfEnvironmentVariable(named = "ALL_TESTS", matches = ".+")
    void aPagesCommandsPrintWhatItShows(Path page) throws IOException {
        String commands = String.join("", blocks(page, "sh"));
        String python = System.getenv("PYTHON");
        assumeTrue(python != null || !(commands.contains("python3") || commands.contains("kcat")), "PYTHON is not set");
        Files.createSymbolicLink(folder.resolve("bin"), Path.of("bin").toAbsolutePath());
        FileUtils.copyDirectory(new File("examples"), folder.resolve("examples").toFile());
        String port = Integer.toString(Child.freePort());
        String kafka = Integer.toString(Child.freePort());
        try (StandInRegistry registry = new StandInRegistry()) {
            String script = "set -e\ntrap 'kill $(jobs -p) 2>/dev/null || :; wait' EXIT\ncd \"$0\"\n"
                    + commands.replace("http://localhost:8081", registry.url())
                            .replace("localhost:8080", "localhost:" + port)
                            .replace("localhost:9092", "localhost:" + kafka)
                            .replace("python3", String.valueOf(python));
            Child run = new Child(
                    folder.resolve("output"),
                    Map.of("TRELLIS_PORT", port, "TRELLIS_KAFKA_PORT", kafka),
                    List.of("timeout", "240", "bash", "-c", script, folder));
            assertThat(run.finish()).as(run.output()).isZero();
            blocks(page, "text").stream()
                    .skip(page.endsWith("README.md") ? 1 : 0)
                    .flatMap(String::lines)
                    .forEach(line -> assertThat(run.output())
                            .containsPattern(Stream.of(line.split("\\.\\.\\.", -1))
                                    .map(Pattern::quote)
                                    .collect(Collectors.joining(".*"))));
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void aPagesLinksLeadSomewhereAndItsModelsLoad(Path page) throws IOException {
        Pattern.compile("]\\((?!http)([^)#]+)")
                .matcher(Files.readString(page))
                .results()
                .forEach(link -> assertThat(page.resolveSibling(link.group(1))).exists());
        blocks(page, "yaml").stream()
                .filter(text -> text.startsWith("name:") && text.contains("\nkind:"))
                .forEach(text -> assertThat(ModelFiles.parse(text).version()).hasSize(12));
    }
}
