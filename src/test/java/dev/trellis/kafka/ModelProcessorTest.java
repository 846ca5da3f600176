package dev.trellis.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.avro.Belief;
import dev.trellis.avro.Change;
import dev.trellis.avro.Classification;
import dev.trellis.avro.Inference;
import dev.trellis.avro.Rejection;
import dev.trellis.avro.Run;
import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("CollectionUndefinedEquality") // That results have String keys is part of what is tested.
class ModelProcessorTest {
    private static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    private static final Model BOXES = ModelFiles.read(Path.of("examples/boxes.yaml"));
    private static final String SORTER =
            "{name: c, kind: classifier, features: [{type: categorical, fields: [colour]}]";

    @TempDir
    Path folder;

    private final List<SpecificRecord> results = new ArrayList<>();
    private TopologyTestDriver driver;
    private Instant now = START;

    record Reading(double temperature) {}

    /** Values are "colour", "colour,label" or "colour,label,id", and "." ends a sequence. */
    private static ModelProcessor<String> processor(Model model) {
        return ModelProcessor.of(model, (String value) -> value.equals(".") ? null : Map.of("colour", part(value, 0)))
                .withLabel(value -> part(value, 1))
                .withId(value -> part(value, 2))
                .withEnd("."::equals);
    }

    private static String part(String value, int index) {
        String[] parts = value.split(",", -1);
        return index < parts.length ? parts[index] : null;
    }

    private void start(ModelProcessor<String> processor) {
        build(input -> collect(input.process(processor)));
    }

    private void collect(KStream<String, SpecificRecord> stream) {
        stream.foreach((key, result) -> results.add(result));
    }

    private void build(Consumer<KStream<String, String>> steps) {
        StreamsBuilder builder = new StreamsBuilder();
        steps.accept(builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())));
        Properties config = new Properties();
        config.put("state.dir", folder.toString());
        driver = new TopologyTestDriver(builder.build(), config, now);
    }

    /** Starts again with what the stores of the processor "p" hold, as if restored from their changelogs. */
    private void restart(ModelProcessor<String> processor, Duration outage) {
        Map<String, List<KeyValue<Object, Object>>> saved = new HashMap<>();
        for (String name : List.of("trellis-p-state", "trellis-p-deadlines")) {
            try (var all = driver.getKeyValueStore(name).all()) {
                all.forEachRemaining(saved.computeIfAbsent(name, unknown -> new ArrayList<>())::add);
            }
        }
        driver.close();
        now = now.plus(outage);
        build(input -> collect(input.process(new Restoring(processor.withName("p"), saved))));
    }

    private record Restoring(ModelProcessor<String> inner, Map<String, List<KeyValue<Object, Object>>> saved)
            implements ProcessorSupplier<String, String, String, SpecificRecord> {
        @Override
        public Set<StoreBuilder<?>> stores() {
            return inner.stores();
        }

        @Override
        public Processor<String, String, String, SpecificRecord> get() {
            Processor<String, String, String, SpecificRecord> processor = inner.get();
            return new Processor<>() {
                @Override
                public void init(ProcessorContext<String, SpecificRecord> context) {
                    saved.forEach((name, entries) -> context.<KeyValueStore<Object, Object>>getStateStore(name)
                            .putAll(entries));
                    processor.init(context);
                }

                @Override
                public void process(Record<String, String> record) {
                    processor.process(record);
                }
            };
        }
    }

    @AfterEach
    void stop() {
        if (driver != null) {
            driver.close();
        }
    }

    private void send(String key, String... values) {
        for (String value : values) {
            sendAt(now, key, value);
        }
    }

    private void sendAt(Instant timestamp, String key, String value) {
        driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                .pipeInput(key, value, timestamp);
    }

    private void pass(Duration time) {
        now = now.plus(time);
        driver.advanceWallClockTime(time);
    }

    private <T> List<T> all(Class<T> type) {
        return results.stream().filter(type::isInstance).map(type::cast).toList();
    }

    private List<String> ended() {
        return all(Run.class).stream()
                .filter(run -> run.getClosed() != null)
                .map(run -> run.getKey() + " " + run.getClosed())
                .toList();
    }

    @Test
    void theJavadocsExampleAnnouncesChanges() {
        Model model = ModelFiles.read(Path.of("examples/machines.yaml"));
        build(input -> {
            KStream<String, Reading> readings = input.mapValues(text -> new Reading(Double.parseDouble(text)));
            ResultStreams streams = ResultStreams.of(readings.process(
                    ModelProcessor.of(model, (Reading reading) -> Map.of("temperature", reading.temperature()))
                            .withIdleTimeout(Duration.ofMinutes(10))));
            streams.changes()
                    .to(
                            "machine-changes",
                            Produced.with(Serdes.String(), ResultSerdes.avro().changes()));
        });
        send("pump", "40", "41");
        assertThat(driver.createOutputTopic(
                                "machine-changes",
                                new StringDeserializer(),
                                ResultSerdes.avro().changes().deserializer())
                        .readValuesToList())
                .extracting(Change::getKey, Change::getState)
                .containsExactly(tuple("pump", "idle"));
    }

    @Test
    void itDecodesTheTextbooksExample() {
        start(processor(BOXES));
        send("k", "red", "white", "red", ".");
        assertThat(all(Belief.class)).extracting(Belief::getState).containsExactly("box3", "box2", "box3");
        assertThat(all(Belief.class).get(0).getProbabilities().get("box3")).isCloseTo(0.28 / 0.54, within(1e-12));
        assertThat(all(Belief.class).get(2).getLogLikelihood()).isCloseTo(Math.log(0.130218), within(1e-9));
        assertThat(all(Run.class)).extracting(Run::getState).containsOnly("box3");
        assertThat(ended()).containsExactly("k end");
    }

    @Test
    void badRecordsAreRejectedAndStopNothing() {
        start(ModelProcessor.of(BOXES, (String value) -> Map.of("colour", value.substring(1)))
                .withOriginal(value -> value.getBytes(UTF_8)));
        send(null, " red");
        sendAt(now, "k", null);
        send("k", "");
        send("k".repeat(2000), " red");
        send("k", " red");
        assertThat(all(Rejection.class))
                .extracting(Rejection::getReason, Rejection::getTopic, Rejection::getOffset)
                .containsExactly(
                        tuple("no_key", "in", 0L),
                        tuple("unreadable", "in", 1L),
                        tuple("bad_value", "in", 2L),
                        tuple("too_large", "in", 3L));
        assertThat(UTF_8.decode(all(Rejection.class).get(0).getOriginal()).toString())
                .isEqualTo(" red");
        assertThat(all(Rejection.class).get(2).getMessage())
                .startsWith("the fields function threw java.lang.StringIndex");
        assertThat(all(Belief.class)).extracting(Belief::getIndex).containsExactly(0L);
    }

    @Test
    void twoProcessorsKeepTheirOwnStateAndNeedTheirOwnNames() {
        ModelProcessor<String> processor = processor(BOXES);
        assertThatThrownBy(() -> build(input -> {
                    input.process(processor);
                    input.process(processor);
                }))
                .isInstanceOf(TopologyException.class)
                .hasMessageContaining("trellis-boxes-");
        build(input -> {
            collect(input.process(processor));
            collect(input.process(processor.withName("other")));
        });
        send("k", "red", "red");
        assertThat(all(Belief.class)).extracting(Belief::getIndex).containsExactly(0L, 0L, 1L, 1L);
    }

    @Test
    void sequencesFromOneInputRecordHaveDifferentNames() {
        build(input ->
                collect(input.flatMapValues(value -> List.of(value, ".", value)).process(processor(BOXES))));
        send("k", "red");
        assertThat(all(Belief.class)).extracting(Belief::getSequence).hasSize(2).doesNotHaveDuplicates();
    }

    @Test
    void graceOrdersEventsByTheirOwnTime() {
        start(ModelProcessor.of(BOXES, (String value) -> Map.of("colour", "red"))
                .withTime(value -> Instant.ofEpochMilli(Long.parseLong(value)))
                .withGrace(ofSeconds(5)));
        send("k", "3000", "1000", "2000");
        assertThat(results).isEmpty();
        pass(ofSeconds(6));
        send("k", "500");
        assertThat(all(Belief.class)).extracting(Belief::getTime).containsExactly(1000L, 2000L, 3000L);
        assertThat(all(Rejection.class)).extracting(Rejection::getReason).containsExactly("late");
    }

    @Test
    void graceOrdersEventsWithoutATimeByTheirTimestamps() {
        start(processor(BOXES).withGrace(ofSeconds(5)));
        sendAt(now, "k", "red");
        sendAt(now.minusSeconds(1), "k", "red");
        pass(ofSeconds(6));
        assertThat(all(Belief.class))
                .extracting(Belief::getTime)
                .containsExactly(START.toEpochMilli() - 1000, START.toEpochMilli());
    }

    @Test
    void aQuietKeyEndsAlsoInAQuietPartition() {
        start(processor(BOXES).withIdleTimeout(ofMinutes(1)));
        send("a", "red");
        pass(ofSeconds(40));
        send("b", "red");
        pass(ofSeconds(19));
        assertThat(ended()).isEmpty();
        pass(ofSeconds(2));
        assertThat(ended()).containsExactly("a idle");
        pass(ofSeconds(40));
        assertThat(ended()).containsExactly("a idle", "b idle");
    }

    @Test
    void aSlowBacklogEndsNoLiveSequenceEvenIfItIsFilteredOut() {
        build(input -> collect(input.filter((key, value) -> key.equals("live"))
                .process(processor(BOXES).withIdleTimeout(ofMinutes(1)))));
        Instant written = START.minus(ofHours(5));
        sendAt(written, "live", "red");
        for (int i = 1; i <= 40; i++) {
            pass(ofSeconds(4));
            sendAt(written.plusSeconds(i), "other", "red");
        }
        sendAt(written.plusSeconds(41), "live", "red");
        assertThat(ended()).isEmpty();
        assertThat(all(Belief.class)).extracting(Belief::getIndex).containsExactly(0L, 1L);
    }

    @Test
    void aRestartKeepsSequencesAndItsOutageIsNotIdleTime() {
        ModelProcessor<String> processor = processor(BOXES).withIdleTimeout(ofMinutes(1));
        start(processor.withName("p"));
        send("live", "red", "white");
        send("quiet", "red");
        pass(ofSeconds(30));
        restart(processor, ofHours(5));
        pass(ofSeconds(4));
        sendAt(START.plusSeconds(35), "live", "red");
        assertThat(ended()).isEmpty();
        assertThat(all(Belief.class).get(3).getLogLikelihood()).isCloseTo(Math.log(0.130218), within(1e-9));
        pass(ofSeconds(35));
        assertThat(ended()).containsExactly("quiet idle");
    }

    @Test
    void aNewVersionContinuesSequencesOnlyWithTheSameStates() throws IOException {
        String file = Files.readString(Path.of("examples/boxes.yaml"));
        start(processor(BOXES).withName("p"));
        send("k", "red", "red");
        restart(
                processor(ModelFiles.parse(
                        file.replace("[0.7, 0.3]", "[0.8, 0.2]").replace("name: boxes", "name: urns"))),
                ofSeconds(1));
        send("k", "red");
        restart(processor(ModelFiles.parse(file.replace("box1", "urn"))), ofSeconds(1));
        send("k", "red");
        assertThat(all(Belief.class)).extracting(Belief::getIndex).containsExactly(0L, 1L, 2L, 0L);
        assertThat(ended()).containsExactly("k model_changed");
    }

    @Test
    void aClassifierKeepsWhatItLearnedWhileItsFeaturesStayTheSame() {
        start(processor(ModelFiles.parse(SORTER + "}")).withName("p"));
        send(null, "red,apple");
        pass(ofSeconds(1));
        send(null, "yellow,banana");
        restart(processor(ModelFiles.parse(SORTER + ", smoothing: 0.5}")), ofSeconds(1));
        send(null, "red", "yellow");
        restart(processor(ModelFiles.parse(SORTER.replace("categorical", "text") + "}")), ofSeconds(1));
        send(null, "red");
        pass(ofSeconds(4));
        restart(processor(ModelFiles.parse(SORTER + "}")), ofSeconds(1));
        send(null, "yellow");
        assertThat(all(Classification.class))
                .extracting(Classification::getClass$)
                .containsExactly(null, "apple", "apple", "banana", null, "banana");
    }

    @Test
    void aLateLabelMeetsItsEventUnderItsKey() {
        start(processor(ModelFiles.parse(SORTER + ", labelWindow: 1h}"))
                .withLateLabels(value -> value.startsWith(",")));
        send("k", "red,,e1", ",apple,e1", "red");
        send(null, ",apple,e1");
        assertThat(all(Classification.class))
                .extracting(Classification::getClass$)
                .containsExactly(null, "apple");
        assertThat(all(Rejection.class)).extracting(Rejection::getReason).containsExactly("no_key");
    }

    @Test
    void aNetworkAnswersEachEvent() {
        start(ModelProcessor.of(
                ModelFiles.read(Path.of("examples/pump-faults.yaml")), (String value) -> Map.of("vibration", value)));
        send(null, "alarm");
        assertThat(all(Inference.class).get(0).getMarginals().get("bearing").get("worn"))
                .isCloseTo(0.03 * 0.85 / (0.03 * 0.85 + 0.97 * 0.03), within(1e-12));
    }

    private static MockProcessorContext<String, SpecificRecord> context(String name) {
        MockProcessorContext<String, SpecificRecord> context = new MockProcessorContext<>();
        context.setCurrentSystemTimeMs(1000);
        context.setCurrentStreamTimeMs(1000);
        for (String store : List.of(Deployment.stateStore(name), Deployment.deadlineStore(name))) {
            var built = Stores.keyValueStoreBuilder(
                            Stores.inMemoryKeyValueStore(store), Serdes.Bytes(), Serdes.ByteArray())
                    .withLoggingDisabled()
                    .build();
            built.init(context.getStateStoreContext(), built);
            context.addStateStore(built);
        }
        return context;
    }

    @Test
    void aRevivedTaskDropsItsPunctuatorsAndWhatWasOnItsHeap() {
        Processor<String, String, String, SpecificRecord> processor =
                processor(BOXES).get();
        var aborted = context("boxes");
        processor.init(aborted);
        processor.process(new Record<>("k", "red", 1000));
        var revived = context("boxes");
        processor.init(revived);
        processor.process(new Record<>("k", "red", 1000));
        assertThat(aborted.scheduledPunctuators()).isNotEmpty().allMatch(punctuator -> punctuator.cancelled());
        assertThat(((Belief) revived.forwarded().get(0).record().value()).getIndex())
                .isZero();
    }

    @Test
    void tasksDoNotShareWhatTheyLearn() {
        ModelProcessor<String> supplier = processor(ModelFiles.parse(SORTER + "}"));
        for (int task = 0; task < 2; task++) {
            var context = context("c");
            var processor = supplier.get();
            processor.init(context);
            processor.process(new Record<>("k", "red,apple", 1000));
            assertThat(((Classification) context.forwarded().get(0).record().value()).getClass$())
                    .isNull();
        }
    }

    @Test
    void wrongSettingsAreRefusedAtOnce() {
        assertThatThrownBy(() -> processor(BOXES).withName("a b")).isInstanceOf(UserError.class);
        assertThatThrownBy(() -> processor(BOXES).withIdleTimeout(Duration.ZERO))
                .hasMessageContaining("idleTimeout");
        assertThatThrownBy(() -> processor(ModelFiles.parse(SORTER + "}")).withGrace(ofSeconds(1)))
                .hasMessageContaining("needs kind hmm");
    }
}
