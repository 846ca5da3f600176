package dev.trellis.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.avro.Alert;
import dev.trellis.avro.Status;
import dev.trellis.cli.Instance;
import dev.trellis.kafka.ResultSerdes;
import dev.trellis.service.client.TopicReader;
import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import dev.trellis.support.StandInRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two instances that write in the registry's framing. */
class AlertsAndStatesIT {
    private static final List<String> KEYS =
            IntStream.range(0, 8).mapToObj(key -> "k" + key).toList();
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    @TempDir
    Path folder;

    private StandInRegistry registry;
    private Rig rig;
    private ResultSerdes serdes;

    @BeforeEach
    void start() throws IOException {
        registry = new StandInRegistry();
        rig = new Rig(folder);
        serdes = ResultSerdes.registry(registry.url());
    }

    @AfterEach
    void stop() {
        rig.close();
        registry.close();
    }

    @Test
    void theTopicsAndTheApiTellOfTheKeysOfBothInstances() throws InterruptedException {
        List<Instance> instances = List.of(serve("one"), serve("two"));
        await().atMost(PATIENCE).until(() -> instances.stream().allMatch(AlertsAndStatesIT::hasOnePartition));
        KEYS.forEach(key -> rig.send("observations", key, "{'values': {'x': 'a'}, 'time': 1000}"));
        awaitRecords("alerts", KEYS.size());
        instances.forEach(this::checkApi);

        rig.send("observations", "k0", "{'values': {'x': 'a'}, 'time': 2000, 'end': true}");
        checkAlerts();
        checkStates();
        assertThat(registry.subjects).contains(rig.name + ".alerts-value", rig.name + ".states-value");
    }

    private Instance serve(String data) throws InterruptedException {
        return rig.serve(
                data,
                "--model",
                rig.file(Samples.two("confidence: 0.7\nsilentAfter: 1s")),
                "--partitions",
                2,
                "--schema-registry-url",
                registry.url(),
                "-X",
                "heartbeat.interval.ms=200");
    }

    private static boolean hasOnePartition(Instance instance) {
        return instance.service().problem() == null
                && instance.service().lookups().running().size() == 1;
    }

    private void checkApi(Instance instance) {
        assertThat(KEYS)
                .as("the keys are on both instances")
                .extracting(key -> instance.service().lookups().owner(key).isPresent())
                .contains(true, false);
        JsonNode page = get(instance, "keys?state=s0&limit=7");
        assertThat(page.findValuesAsText("key")).isEqualTo(KEYS.subList(0, 7));
        assertThat(page.findValuesAsText("since")).containsOnly("1000");
        assertThat(page.path("partial").asBoolean()).isFalse();
        assertThat(get(instance, "keys?silent=true&after=" + page.path("next").asText())
                        .findValuesAsText("key"))
                .containsExactly("k7");
        assertThat(get(instance, "history?key=k0").path("beliefs").findValuesAsText("state"))
                .containsExactly("s0");
    }

    private static JsonNode get(Instance instance, String path) {
        return Run.parse(Child.get(instance.url() + "api/models/m/" + path).body());
    }

    private void checkAlerts() {
        assertThat(values(awaitRecords("alerts", KEYS.size() + 1), "k0", serdes.alerts()))
                .extracting(Alert::getKind, Alert::getIndex, Alert::getTime)
                .containsExactly(tuple("silent", 0L, 1000L), tuple("resumed", 1L, 2000L));
    }

    private void checkStates() {
        List<Status> rows = values(awaitRecords("states", 2 * KEYS.size() + 1), "m/k0", serdes.states());
        assertThat(rows).hasSize(3).last().as("the tombstone").isNull();
        assertThat(rows.subList(0, 2))
                .extracting(Status::getState, Status::getSince, Status::getSilent)
                .containsExactly(tuple("s0", 1000L, false), tuple("s0", 1000L, true));
        assertThat(rig.read("states", 1, "--schema-registry-url", registry.url()))
                .extracting(JsonNode::toString)
                .contains("{\"tombstone\":\"m/k0\"}");
    }

    private List<ConsumerRecord<byte[], byte[]>> awaitRecords(String word, int count) {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        try (TopicReader reader = new TopicReader(rig.cluster, rig.name + "." + word)) {
            await().atMost(PATIENCE).pollInSameThread().until(() -> {
                reader.poll(records::add);
                return records.size() >= count;
            });
        }
        assertThat(records)
                .as("the registry's framing begins with a zero")
                .allMatch(record -> record.value() == null || record.value()[0] == 0);
        return records;
    }

    private static <T> List<T> values(List<ConsumerRecord<byte[], byte[]>> records, String key, Serde<T> serde) {
        return records.stream()
                .filter(record -> key.equals(new String(record.key(), UTF_8)))
                .map(record -> serde.deserializer().deserialize(record.topic(), record.value()))
                .toList();
    }
}
