package dev.trellis.service.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.internal.format.Node;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.metrics.Meters;
import dev.trellis.service.models.SourceSet;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.Source;
import dev.trellis.support.Child;
import dev.trellis.support.FixedModels;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real topology and stores, under the test driver. */
class TopologyTest {
    private static final Topics TOPICS = new Topics("t");
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

    @TempDir
    Path folder;

    private final FixedModels models =
            new FixedModels(Samples.two("idleTimeout: 1m"), Samples.classifier("labelWindow: 1h"));
    private final Meters meters = new Meters(models);
    private final AtomicLong drained = new AtomicLong();
    private TopologyContext wiring;
    private TopologyTestDriver driver;

    @BeforeEach
    void start() throws IOException {
        Path config = Files.writeString(
                folder.resolve("source.yaml"),
                "{topic: plant, model: m, key: 'device.ids[1]', time: at, timeFormat: s, fields: {x: reading.x}, where: {type: pump}}");
        PublishedShards board = new PublishedShards();
        wiring = new TopologyContext(
                TOPICS,
                1,
                models,
                "m",
                lineage -> board,
                drained::get,
                Format.JSON,
                Framing.SINGLE_OBJECT,
                null,
                meters,
                new OpenPartitions(),
                1 << 20);
        driver = new TopologyTestDriver(
                Topologies.build(
                        wiring,
                        SourceSet.of(List.of(
                                        Source.read(Node.read(config), config),
                                        Source.parse("{\"topic\": \"flat\", \"model\": \"m\"}")))
                                .sources()),
                Utils.mkProperties(Map.of(StreamsConfig.STATE_DIR_CONFIG, folder.toString())),
                START);
    }

    @AfterEach
    void stop() {
        driver.close();
    }

    private void send(String topic, String key, String json, Instant stamp) {
        driver.createInputTopic(topic, new StringSerializer(), new ByteArraySerializer())
                .pipeInput(key, Samples.json(json), stamp);
    }

    private void observe(String key, String json) {
        send("t.observations", key, json, START);
    }

    private List<JsonNode> read(String word) {
        return driver
                .createOutputTopic("t." + word, new StringDeserializer(), new StringDeserializer())
                .readValuesToList()
                .stream()
                .map(Run::parse)
                .toList();
    }

    private double metric(String series) {
        return Child.metric(meters.scrape(), series);
    }

    @Test
    void observationsBecomeBeliefsChangesAndRuns() {
        IntStream.range(0, 3).forEach(i -> observe("k", "{'values': {'x': 'a'}}"));
        assertThat(metric("trellis_keys{model=\"m\",state=\"s0\"}")).isEqualTo(1);
        observe("k", "{'end': true}");
        assertThat(read("beliefs"))
                .extracting(belief -> belief.path("index").asInt())
                .containsExactly(0, 1, 2);
        assertThat(read("changes"))
                .singleElement()
                .satisfies(change -> assertThat(change.path("index").asInt()).isEqualTo(1));
        assertThat(read("decoded"))
                .last()
                .satisfies(run ->
                        assertThat(run.path("closed").asText() + run.path("to")).isEqualTo("end2"));
        assertThat(List.of(
                        metric("trellis_events_total"),
                        metric("trellis_sequences_open"),
                        metric("trellis_results_total{model=\"m\",topic=\"beliefs\"}")))
                .containsExactly(3.0, 0.0, 3.0);
    }

    @Test
    void aRejectionCarriesItsPlaceAndBytesAndAnUnknownModelIsNoTag() {
        observe("k", "{'model': 'nobody', 'end': true}");
        send("t.rerouted", "k", "stray", START);
        List<JsonNode> rejected = read("rejected");
        assertThat(rejected)
                .extracting(
                        one -> one.path("reason").asText(),
                        one -> one.path("topic").asText())
                .containsExactly(tuple("unknown_model", "t.observations"), tuple("unreadable", "t.rerouted"));
        assertThat(Base64.getDecoder().decode(rejected.get(1).path("original").asText()))
                .isEqualTo(Samples.json("stray"));
        assertThat(meters.scrape()).doesNotContain("nobody");
    }

    @Test
    void anHoursBacklogEndsNoLiveSequenceAndADrainedSilenceDoes() {
        driver.advanceWallClockTime(Duration.ofHours(1));
        for (int minute = 0; minute < 120; minute += 10) {
            send("t.observations", "k", "{'values': {'x': 'a'}}", START.plusSeconds(minute * 5L));
            driver.advanceWallClockTime(Duration.ofSeconds(5));
        }
        assertThat(read("decoded")).noneMatch(run -> run.hasNonNull("closed"));
        drained.set(START.plusSeconds(3600).toEpochMilli());
        driver.advanceWallClockTime(Duration.ofSeconds(5));
        assertThat(read("decoded"))
                .singleElement()
                .satisfies(run ->
                        assertThat(run.path("closed").asText() + run.path("to")).isEqualTo("idle11"));
    }

    @Test
    void aSourcesRecordsAreMappedFilteredAndRejectedWhereTheUserWroteThem() {
        send(
                "plant",
                null,
                "{'type': 'pump', 'device': {'ids': ['x', 7]}, 'at': 1700000000.5, 'reading': {'x': 'b'}}",
                START);
        send("plant", null, "{'type': 'valve'}", START);
        send(
                "plant",
                null,
                "{'type': 'pump', 'device': {'ids': ['x', 7]}, 'at': 1600000000, 'reading': {'x': 'b'}}",
                START);
        assertThat(read("beliefs"))
                .extracting(
                        one -> one.path("key").asText(), one -> one.path("time").asLong())
                .containsExactly(tuple("7", 1_700_000_000_500L));
        assertThat(read("rejected"))
                .extracting(
                        one -> one.path("reason").asText(),
                        one -> one.path("topic").asText(),
                        one -> one.path("offset").asInt(),
                        one -> one.path("truncated").asBoolean())
                .containsExactly(tuple("late", "plant", 2, false));
        assertThat(metric("trellis_filtered_total")).isEqualTo(1);
    }

    @Test
    void aSourcesTombstoneEndsItsKeysSequenceAndItsRowOfStates() {
        send("flat", "k", "{'x': 'a'}", START);
        driver.createInputTopic("flat", new StringSerializer(), new ByteArraySerializer())
                .pipeInput("k", null, START);
        assertThat(read("decoded"))
                .extracting(run -> run.path("closed").asText())
                .containsExactly("end");
        assertThat(driver.createOutputTopic("t.states", new StringDeserializer(), new StringDeserializer())
                        .readKeyValuesToList())
                .extracting(row -> row.key, row -> row.value == null)
                .containsExactly(tuple("m/k", false), tuple("m/k", true));
        assertThat(read("rejected")).isEmpty();
    }

    @Test
    void aDeletedModelLeavesNoStateAndNoSeries() {
        observe("k", "{'model': 'c', 'id': 1, 'values': {'colour': 'red'}}");
        send("t.labels", "k", "{'model': 'c', 'id': 1, 'label': 'x'}", START);
        driver.advanceWallClockTime(Duration.ofSeconds(1));
        assertThat(metric("trellis_classifier_judged")).isEqualTo(1);
        models.delete("c");
        driver.advanceWallClockTime(Duration.ofSeconds(5));
        try (KeyValueIterator<Bytes, byte[]> all =
                driver.<Bytes, byte[]>getKeyValueStore(Topics.STATE_STORE).all()) {
            assertThat(all.hasNext()).isFalse();
        }
        assertThat(meters.scrape()).doesNotContain("model=\"c\"");
    }

    @Test
    void theDeadlinesOfAModelThatIsOutOfServiceWaitForIt() {
        observe("k", "{'values': {'x': 'a'}}");
        models.withhold("m");
        drained.set(START.plusSeconds(3600).toEpochMilli());
        driver.advanceWallClockTime(Duration.ofHours(1));
        driver.advanceWallClockTime(Duration.ofSeconds(5));
        assertThat(read("decoded")).isEmpty();
        models.put(Samples.two("idleTimeout: 1m"));
        driver.advanceWallClockTime(Duration.ofSeconds(5));
        assertThat(read("decoded"))
                .extracting(run -> run.path("closed").asText())
                .containsExactly("idle");
    }

    @Test
    void aRevivedTaskClosesItsIdleSequencesAndItsOldPunctuatorsAreGone() {
        MockProcessorContext<byte[], byte[]> context = new MockProcessorContext<>();
        for (String name : List.of(Topics.STATE_STORE, Topics.DEADLINE_STORE)) {
            KeyValueStore<Bytes, byte[]> store = Stores.keyValueStoreBuilder(
                            Stores.inMemoryKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray())
                    .withLoggingDisabled()
                    .build();
            store.init(context.getStateStoreContext(), store);
            context.addStateStore(store);
        }
        context.setCurrentSystemTimeMs(START.toEpochMilli());
        EngineProcessor processor = new EngineProcessor(wiring);
        processor.init(context);
        List<MockProcessorContext.CapturedPunctuator> old = context.scheduledPunctuators();
        processor.close();
        processor.init(context);
        assertThat(old).isNotEmpty().allMatch(MockProcessorContext.CapturedPunctuator::cancelled);
        for (int offset = 0; offset < 3; offset++) {
            context.setRecordMetadata("t.observations", 0, offset);
            processor.process(
                    new Record<>(Samples.json("k"), Samples.json("{'values': {'x': 'a'}}"), START.toEpochMilli()));
        }
        drained.set(START.plusSeconds(3600).toEpochMilli());
        context.scheduledPunctuators().stream()
                .filter(punctuator -> !punctuator.cancelled())
                .forEach(punctuator -> punctuator.getPunctuator().punctuate(drained.get()));
        assertThat(context.forwarded("engine-decoded"))
                .last()
                .satisfies(run ->
                        assertThat(new String(run.record().value(), UTF_8)).contains("\"to\":2", "idle"));
    }
}
