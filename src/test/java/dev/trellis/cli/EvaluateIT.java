package dev.trellis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.support.Rig;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EvaluateIT {
    private static final String MODEL = "examples/boxes.yaml";

    @TempDir
    Path folder;

    @Test
    void aTopicScoresAsItsFileDoesEvenIfAKeyIsInSeveralPartitions() throws IOException {
        Path file = Files.writeString(
                folder.resolve("events.csv"),
                Run.of("simulate", MODEL, "--events", 60, "--keys", 2).out());
        List<String> expected = Run.of("evaluate", MODEL, file).lines();
        try (Rig rig = new Rig(folder)) {
            rig.create("observations", 4);
            Run events = new Run(0, Files.readString(file), "");
            long start = System.currentTimeMillis();
            for (int i = 0; i < 60; i++) {
                String json = "{'model': 'boxes', 'label': '%s', 'values': {'colour': '%s'}}"
                        .formatted(
                                events.column("label").get(i),
                                events.column("colour").get(i));
                byte[] key = events.column("key").get(i).getBytes(UTF_8);
                rig.send(new ProducerRecord<>(rig.name + ".observations", i % 3, start + i, key, Samples.json(json)));
            }
            rig.send("observations", "k0", "{'model': 'other', 'values': {'size': 1}}");
            List<String> found = rig.run("evaluate", MODEL, "--from-topic").lines();
            assertThat(found.subList(1, found.size())).isEqualTo(expected.subList(1, expected.size()));

            Run other = rig.run("evaluate", MODEL, "--from-topic", "--for", "other");
            assertThat(other.status()).isOne();
            assertThat(other.err()).containsPattern("observations, partition \\d, offset \\d+: the values name none");
            assertThat(rig.run("evaluate", MODEL, "--from-topic", "--for", "nobody")
                            .err())
                    .contains("holds no events for \"nobody\"");
        }
    }
}
