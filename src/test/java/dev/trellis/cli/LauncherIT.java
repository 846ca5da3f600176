package dev.trellis.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.support.Child;
import dev.trellis.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Whole processes, through bin/trellis. */
@EnabledIfEnvironmentVariable(named = "ALL_TESTS", matches = ".+")
class LauncherIT {
    @TempDir
    Path folder;

    private Child trellis(String javaOptions, Object... arguments) throws IOException {
        return Child.trellis(Files.createTempFile(folder, "run", ".log"), javaOptions, arguments);
    }

    private List<String> complaint(Object... arguments) throws IOException {
        Child child = trellis("", arguments);
        assertThat(child.finish()).isEqualTo(1);
        return child.output()
                .lines()
                .filter(line -> !line.startsWith("WARNING: ") && !line.contains(" INFO "))
                .toList();
    }

    @Test
    void theUnpackedArchivePrintsTheReadmesDemoThroughALink() throws IOException {
        Path home = Files.createDirectory(folder.resolve("a folder"));
        new Child(
                        folder.resolve("tar.log"),
                        Map.of(),
                        List.of("tar", "-xzf", "target/trellis-bin.tar.gz", "--strip-components=1", "-C", home))
                .finish();
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("a folder/bin/trellis"));
        Child demo =
                new Child(folder.resolve("demo.log"), Map.of(), List.of("sh", "-c", "cd / && exec \"$0\" demo", link));
        assertThat(demo.finish()).as(demo.output()).isZero();
        Matcher shown = Pattern.compile("(?s)```text\n(.*?)```").matcher(Files.readString(Path.of("README.md")));
        assertThat(shown.find()).isTrue();
        assertThat(demo.output()).contains("Kernels: vector", shown.group(1));
    }

    @Test
    void theEmbeddedBrokerKeepsItsDataThroughAKillAndClashesGetOneLine() throws IOException {
        int port = Child.freePort();
        int kafka = Child.freePort();
        Object[] serve = {
            "serve",
            "--model",
            "examples/boxes.yaml",
            "--data",
            folder.resolve("data"),
            "--port",
            port,
            "--kafka-port",
            kafka
        };
        String address = "--bootstrap-server=127.0.0.1:" + kafka;
        try (Child first = trellis("", serve).awaitReady(port)) {
            assertThat(complaint(serve)).singleElement().asString().contains("another Trellis is using this folder");
            assertThat(complaint("serve", "--data", folder.resolve("other"), "--port", port))
                    .singleElement()
                    .asString()
                    .contains("choose another with --port");
            assertThat(complaint("serve", "--data", folder.resolve("other"), "--port", 0, "--kafka-port", kafka))
                    .singleElement()
                    .asString()
                    .contains("choose another with --kafka-port");
            Run.of("send", "boxes", "examples/boxes.csv", address).lines();
            assertThat(first.isAlive()).isTrue();
        }
        assertThat(complaint("model", "list", address))
                .singleElement()
                .asString()
                .contains("no Kafka broker answers at 127.0.0.1:" + kafka);
        try (Child second = trellis("", serve).awaitReady(port)) {
            Run.of("send", "boxes", "examples/boxes.csv", address).lines();
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(Run.of("tail", "beliefs", "--from-beginning", "--exit", address)
                                    .json())
                            .extracting(belief -> belief.path("index").asInt())
                            .containsExactly(0, 1, 2, 3, 4, 5));
            second.signal("TERM");
            second.finish();
            assertThat(second.output()).doesNotContain("ERROR", "\tat ");
        }
    }

    @Test
    void decodeHoldsMoreKeysThanItsHeapDoes() throws IOException {
        Path events = folder.resolve("events.csv");
        Run.of(
                        "simulate",
                        "examples/machines.yaml",
                        "--events",
                        300_000,
                        "--keys",
                        100_000,
                        "--no-labels",
                        "-o",
                        events)
                .lines();
        Child decode = trellis("-Xmx64m", "decode", "examples/machines.yaml", events);
        assertThat(decode.finish()).isZero();
        assertThat(decode.output()
                        .endsWith(Run.of("decode", "examples/machines.yaml", events)
                                .out()))
                .isTrue();
    }
}
