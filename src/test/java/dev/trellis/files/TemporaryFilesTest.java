package dev.trellis.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.files.run.SpillStore;
import dev.trellis.files.run.Spool;
import dev.trellis.support.Child;
import dev.trellis.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TemporaryFilesTest {
    @TempDir
    Path folder;

    @TempDir
    Path logs;

    /** A process that has put keys and rows on disk, and waits. */
    static final class Spilling {
        private Spilling() {}

        public static void main(String[] arguments) throws InterruptedException {
            try (SpillStore store = new SpillStore();
                    Spool spool = new Spool()) {
                store.put(new byte[1], new byte[5 << 20]);
                for (int i = 0; i < 20; i++) {
                    spool.add(1_000_000);
                }
                System.out.println("spilled");
                Thread.sleep(Long.MAX_VALUE);
            }
        }
    }

    private Child spilling() throws IOException {
        Child child =
                Child.java(Files.createTempFile(logs, "run", ".log"), "-Djava.io.tmpdir=" + folder, Spilling.class);
        await().atMost(Duration.ofMinutes(1)).until(() -> child.output().contains("spilled"));
        return child;
    }

    private List<Path> left() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    @Test
    void aSignalLeavesNothingAndTheNextRunDeletesWhatAKillLeft() throws IOException {
        spilling().close();
        List<Path> killed = left();
        assertThat(killed).singleElement().matches(Files::isDirectory);
        try (Child first = spilling();
                Child second = spilling()) {
            assertThat(left()).as("a running process keeps its own").hasSize(2).doesNotContainAnyElementsOf(killed);
            for (Child child : List.of(first, second)) {
                child.signal("TERM");
                child.finish();
            }
        }
        assertThat(left()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rw-rw-r--"})
    void anOutputFileKeepsItsPermissionsAndAnOldDraftGoes(String mode) throws IOException {
        Path file = Files.writeString(folder.resolve("model.json"), "old ".repeat(10_000));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString(mode));
        Files.writeString(folder.resolve(".model.json.part"), "left by a kill");
        Run.of("train", "examples/nile.yaml", "examples/nile.csv", "-o", file).lines();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo(mode);
        assertThat(file).content().startsWith("{").doesNotContain("old old");
        assertThat(left()).containsExactly(file);
    }
}
