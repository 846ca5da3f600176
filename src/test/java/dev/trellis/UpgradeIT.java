package dev.trellis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.support.Child;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The last release stores some of everything and is killed, and this build carries on from its data folder. It runs when
 * PREVIOUS_RELEASE names a checkout of that release, as in CI.
 */
class UpgradeIT {
    private static final Model HELD = Model.of("held", Samples.two("grace: 1h").definition());
    private static final Model LEARNER =
            Model.of("learner", Samples.two("learn: true").definition());
    private static final Model CLASSIFIER = Samples.classifier("labelWindow: 1h");

    @TempDir
    Path folder;

    private final int port = Child.freePort();
    private final int kafkaPort = Child.freePort();
    private final Cluster cluster =
            new Cluster(Map.of("bootstrap.servers", "127.0.0.1:" + kafkaPort), new Topics("trellis"), null);

    private Child serve(Path checkout, String... sources) throws IOException {
        Path config = Files.writeString(
                folder.resolve("config.yaml"),
                Stream.of(sources)
                        .map(topic -> "{topic: " + topic + ", model: m}")
                        .collect(Collectors.joining(", ", "sources: [", "]")));
        return new Child(
                        folder.resolve("serve.log"),
                        Map.of(),
                        List.of(
                                checkout.resolve("bin/trellis").toAbsolutePath(),
                                "serve",
                                "--model",
                                folder.resolve("models"),
                                "--config",
                                config,
                                "--data",
                                folder.resolve("data"),
                                "--port",
                                port,
                                "--kafka-port",
                                kafkaPort))
                .awaitReady(port);
    }

    private void send(String topic, String json) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = cluster.producer()) {
            producer.send(new ProducerRecord<>(topic, Samples.json("k"), Samples.json(json)))
                    .get();
        }
    }

    private void observe(String json) throws Exception {
        send("trellis.observations", json);
    }

    private Run run(Object... arguments) {
        return Run.of(Stream.concat(Stream.of(arguments), Stream.of("--bootstrap-server", cluster.address()))
                .toArray());
    }

    private List<JsonNode> read(String word, String model, int count) {
        return await().atMost(Duration.ofSeconds(60))
                .until(
                        () -> run("tail", word, "--from-beginning", "--exit").json().stream()
                                .filter(result -> result.path("model").asText().equals(model))
                                .toList(),
                        results -> results.size() >= count);
    }

    private Model learned(String name) {
        return ModelFiles.parse(run("model", "get", name).out());
    }

    private static String batch(int events) {
        return "{'model': 'learner', 'columns': {'x': [" + String.join(", ", Collections.nCopies(events, "'b'"))
                + "]}}";
    }

    private static Event coloured(String colour, String label) {
        return new Event(Event.NO_TIME, null, label, Values.of(Map.of("colour", colour)));
    }

    @Test
    void heldEventsLateLabelsLearningAndSourcesCarryOn() throws Exception {
        String previous = System.getenv("PREVIOUS_RELEASE");
        assumeTrue(previous != null, "PREVIOUS_RELEASE is not set");
        Path models = Files.createDirectory(folder.resolve("models"));
        Stream.of(HELD, LEARNER, CLASSIFIER, Samples.two(""))
                .forEach(model -> ModelFiles.write(model, models.resolve(model.name() + ".json")));
        Model learnedBefore;
        try (Child old = serve(Path.of(previous), "one")) {
            observe("{'model': 'held', 'time': 3000, 'values': {'x': 'b'}}");
            observe("{'model': 'held', 'time': 1000, 'values': {'x': 'a'}}");
            send("trellis.labels", "{'model': 'c', 'id': 'early', 'label': 'x'}");
            observe("{'model': 'c', 'id': 'kept', 'values': {'colour': 'blue'}}");
            // One block of sixteen is learned, and eight events wait in the key's state.
            observe(batch(24));
            send("one", "{'x': 'a'}");
            read("beliefs", "m", 1);
            read("beliefs", "learner", 1);
            learnedBefore = await().atMost(Duration.ofSeconds(30))
                    .until(() -> learned("learner"), model -> !model.version().equals(LEARNER.version()));
            assertThat(old.isAlive()).isTrue();
        }
        try (Child upgraded = serve(Path.of(""), "one", "two")) {
            assertThat(learned("learner").version()).isEqualTo(learnedBefore.version());
            observe(batch(8));
            observe("{'model': 'held', 'time': 2000, 'values': {'x': 'a'}, 'end': true}");
            observe("{'model': 'c', 'id': 'early', 'values': {'colour': 'red'}}");
            send("trellis.labels", "{'model': 'c', 'id': 'kept', 'label': 'y'}");
            send("one", "{'x': 'a'}");
            send("two", "{'x': 'a'}");

            assertThat(read("beliefs", "held", 3))
                    .extracting(belief -> belief.path("time").asInt())
                    .containsExactly(1000, 2000, 3000);
            assertThat(read("beliefs", "m", 3))
                    .extracting(belief -> belief.path("index").asInt())
                    .containsExactly(0, 1, 2);
            assertThat(read("beliefs", "learner", 2))
                    .extracting(belief -> belief.path("index").asInt())
                    .containsExactly(23, 31);
            await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                assertThat(learned("learner").version())
                        .as("the waiting events complete a block")
                        .isNotEqualTo(learnedBefore.version());
                assertThat(Samples.counts(learned("c")))
                        .containsExactly(Samples.counts(
                                Samples.batchFit(CLASSIFIER, List.of(coloured("red", "x"), coloured("blue", "y")))));
            });
            assertThat(run("tail", "rejected", "--from-beginning", "--exit").lines())
                    .as(upgraded.output())
                    .isEmpty();
        }
    }
}
