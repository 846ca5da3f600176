package dev.trellis.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.models.ModelEntry;
import dev.trellis.service.models.ModelRecords;
import dev.trellis.service.topology.ReroutedRecord;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.ValueReader;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Opens what release formats wrote. The samples in stored-v1.txt are never rewritten: a new format gets a file of its
 * own, from {@link #main}.
 */
class StoredFormatsTest {
    private static final Model HMM = Samples.two("grace: 1h\nlearn: true");
    private static final Model BOXES = ModelFiles.read(Path.of("examples/boxes.yaml"));
    private static final Model CLASSIFIER = Samples.classifier("labelWindow: 1h");

    /** Leaves a sequence with held events, a kept event, an early label, shards, lessons that no shard holds yet, and noted steps. */
    private static Sim history() {
        Sim sim = new Sim(1, HMM, CLASSIFIER, BOXES);
        sim.cacheBytes = 1 << 20;
        sim.partitions.get(0).restart();
        Stream.of("red", "white", "red")
                .forEach(colour -> sim.send("k", "{'model': 'boxes', 'values': {'colour': '" + colour + "'}}"));
        String observation = "{'model': 'm', 'columns': {'x': [" + "'a', 'b', 'a', 'a', ".repeat(5) + "'a']}}";
        sim.send("k", observation)
                .send("k", "{'model': 'c', 'label': 'x', 'values': {'colour': 'red', 'size': 1, 'note': 'one'}}")
                .pass(1);
        sim.send("k", observation)
                .send("k", "{'model': 'm', 'time': 5, 'values': {'x': 'b'}}")
                .send("k", "{'model': 'c', 'label': 'y', 'values': {'colour': 'blue', 'size': 3}}");
        return sim.send("k", "{'model': 'c', 'id': 'e', 'values': {'colour': 'red'}}")
                .label("c", "k", "early", "x");
    }

    private static ReroutedRecord parcel() {
        return new ReroutedRecord(
                "m",
                new InputRecord(Samples.json("k"), new Origin("plant", 1, 2, 3, -1, Samples.json("{}")), name -> null),
                new Event(4, "i", null, Values.of(Map.of("x", "a"))));
    }

    /** Prints the present format's samples. */
    public static void main(String[] arguments) {
        BiConsumer<String, byte[]> line = (what, bytes) ->
                System.out.println(what + " " + Base64.getEncoder().encodeToString(bytes));
        history()
                .partitions
                .get(0)
                .store
                .forEach((key, value) ->
                        line.accept("state " + Base64.getEncoder().encodeToString(key), value));
        ModelRecords.split(HMM).forEach(part -> line.accept("model " + part.key(), part.toBytes()));
        line.accept(
                "model " + ModelRecords.entryKey("m"),
                ModelEntry.none("m")
                        .with(new ModelEntry.Release("hmm", HMM.version(), "l", HMM.version()))
                        .toBytes());
        line.accept("parcel k", parcel().toBytes(List.of("x")));
    }

    private static Map<String, byte[]> samples(String kind) throws IOException {
        Map<String, byte[]> samples = new LinkedHashMap<>();
        Files.readAllLines(Path.of("src/test/resources/stored-v1.txt")).stream()
                .map(line -> line.split(" ", -1))
                .filter(parts -> parts[0].equals(kind))
                .forEach(parts -> samples.put(parts[1], Base64.getDecoder().decode(parts[2])));
        return samples;
    }

    private static Sim restored() throws IOException {
        Sim sim = new Sim(1, HMM, CLASSIFIER, BOXES);
        samples("state")
                .forEach((key, value) ->
                        sim.partitions.get(0).store.put(Base64.getDecoder().decode(key), value));
        sim.partitions.get(0).deadlines.putAll(history().partitions.get(0).deadlines);
        sim.now++;
        return sim;
    }

    private static List<Object> sequel(Sim sim) {
        sim.results.clear();
        sim.partitions.get(0).restart();
        sim.label("c", "k", "e", "y")
                .send("k", "{'model': 'c', 'id': 'early', 'values': {'size': 2}}")
                .send("k", "{'model': 'm', 'end': true}")
                .send("k", "{'model': 'c', 'values': {'colour': 'red', 'size': 2.5, 'note': 'one'}}");
        return List.of(
                sim.last(Result.Belief.class).index(),
                Math.round(1e9 * sim.last(Result.Belief.class).logLikelihood()),
                sim.last(Result.Run.class).to(),
                Math.round(1e9
                        * sim.last(Result.Classification.class).probabilities().of("x")),
                sim.reasons());
    }

    @Test
    void storedStateCarriesOn() throws IOException {
        assertThat(samples("state").keySet().stream()
                        .map(key -> CachedStore.keyOf(Base64.getDecoder().decode(key))
                                .space())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(EnumSet.complementOf(EnumSet.of(KeyedStore.Space.STATUS)));
        assertThat(Math.exp(restored()
                        .send("k", "{'model': 'boxes', 'values': {'colour': null}}")
                        .last(Result.Belief.class)
                        .logLikelihood()))
                .isCloseTo(0.130218, within(1e-12));
        assertThat(sequel(restored())).isEqualTo(sequel(history())).startsWith(42L);
    }

    @Test
    void storedModelsAndParcelsOpen() throws IOException {
        List<Object> records = samples("model").entrySet().stream()
                .map(entry -> ModelRecords.read(entry.getKey().getBytes(UTF_8), entry.getValue()))
                .toList();
        assertThat(ModelFiles.parse(new String(((ModelRecords.Part) records.get(0)).json(), UTF_8))
                        .version())
                .isEqualTo(HMM.version());
        assertThat(((ModelEntry) records.get(1)).active().orElseThrow().version())
                .isEqualTo(HMM.version());
        assertThat(ReroutedRecord.read(samples("parcel").get("k")).toBytes(List.of("x")))
                .isEqualTo(parcel().toBytes(List.of("x")));
    }

    /** A schema that gains a field has another fingerprint, and the released one must then be kept beside it. */
    @Test
    void recordsWrittenUnderTheReleasedSchemasOpen() throws IOException {
        Map<String, byte[]> records = samples("avro");
        assertThat(records)
                .containsOnlyKeys(
                        "observations",
                        "labels",
                        "beliefs",
                        "changes",
                        "decoded",
                        "classifications",
                        "inferences",
                        "rejected");
        ValueReader reader = new ValueReader(null, null);
        assertThat(records.values())
                .allSatisfy(record -> assertThat(
                                reader.tree(record, null).path("model").asText())
                        .isEqualTo("m"));
        assertThat(reader.observation(records.get("observations"), null)
                        .events()
                        .get(0)
                        .values()
                        .get("x"))
                .isEqualTo("a");
        assertThat(reader.label(records.get("labels"), null)).isEqualTo(new Label("m", "i", "l"));
    }

    @Test
    void anEntryKeepsTheFirstFormatUntilItsModelIsPutAgainAfterADelete() {
        ModelEntry.Release release = new ModelEntry.Release("hmm", "v", "l", "v");
        ModelEntry first = ModelEntry.none("m").with(release);
        ModelEntry again = first.keeping(0).with(release);
        assertThat(Stream.of(first, first.keeping(0), again)
                        .map(entry -> StoredValue.open(entry.toBytes()).format()))
                .containsExactly(1, 1, 2);
        assertThat(ModelRecords.read("model/m".getBytes(UTF_8), again.toBytes()))
                .isEqualTo(again);
    }

    @Test
    void aValueFromANewerReleaseStopsItAndIsNotOverwritten() throws IOException {
        Sim sim = restored();
        sim.partitions.get(0).store.values().forEach(value -> value[0] = StoredValue.LAST_FORMAT + 1);
        assertThatThrownBy(() -> sim.send("k", "{'model': 'm', 'end': true}"))
                .isInstanceOf(StoredValue.TooNew.class)
                .hasMessageContaining("format " + (StoredValue.LAST_FORMAT + 1));
        assertThat(sim.partitions.get(0).store.values())
                .hasSameSizeAs(samples("state").values())
                .allMatch(value -> value[0] == StoredValue.LAST_FORMAT + 1);
    }
}
