package dev.trellis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Distribution;
import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkFilesTest;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ObservationWriter;
import dev.trellis.service.wire.ResultWriter;
import dev.trellis.service.wire.ValueReader;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import dev.trellis.support.TimedModels;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded mutations of good input. Each must give a result or a clear refusal. -Dfuzz.records sets how many records. */
@Timeout(600)
class FuzzTest {
    private static final int RECORDS = Integer.getInteger("fuzz.records", 40_000);
    private static final List<String> PIECES = List.of(
            "NaN",
            "-Infinity",
            "1e308",
            "-1",
            "0",
            "0.5",
            "1e-320",
            "null",
            "true",
            "[]",
            "{}",
            "\"\"",
            "99999999999999999999",
            "2147483647",
            "[",
            "{",
            "}",
            "\"",
            ",",
            ";",
            ":",
            "\n",
            "*a",
            "&a ",
            "/*",
            "|",
            "\\ud800",
            "\0",
            "é");

    private final RandomGenerator random = new SplittableRandom(1);

    private byte[] mutated(byte[] good) {
        byte[] bytes = good;
        for (int edits = random.nextInt(1, 4); edits > 0 && bytes.length > 0; edits--) {
            int from = random.nextInt(bytes.length);
            int to = random.nextInt(12) == 0 ? bytes.length : from;
            // Whole words, because replacing one by another gets further than breaking the syntax does.
            for (; from > 0 && Character.isLetterOrDigit(bytes[from - 1]); from--) {}
            for (;
                    to < bytes.length && (Character.isLetterOrDigit(bytes[to]) || bytes[to] == '.' || to == from);
                    to++) {}
            int copied = random.nextInt(bytes.length);
            byte[] piece = switch (random.nextInt(5)) {
                case 0 -> new byte[] {(byte) random.nextInt(), (byte) random.nextInt()};
                case 1 -> Arrays.copyOfRange(bytes, copied, Math.min(bytes.length, copied + random.nextInt(20)));
                default -> PIECES.get(random.nextInt(PIECES.size())).getBytes(UTF_8);
            };
            bytes = ByteBuffer.allocate(from + piece.length + bytes.length - to)
                    .put(bytes, 0, from)
                    .put(piece)
                    .put(bytes, to, bytes.length - to)
                    .array();
        }
        return bytes;
    }

    @Test
    void noRecordCrashesTheEngineOrMakesANaN() {
        Sim sim = new Sim(
                2,
                Samples.two("grace: 1s\nmaxLag: 3"),
                Samples.classifier("labelWindow: 1m\nhalfLife: 1m\nexplain: true\nmaxSymbols: 200"),
                ModelFiles.parse(
                        new String(
                                        ModelFiles.read(Path.of("examples/machines.yaml"))
                                                .document()
                                                .toYaml(),
                                        UTF_8) + "learn: true\nforecast: 2\nsilentAfter: 200ms"),
                Model.of(
                        "timed",
                        TimedModels.model(TimedModels.RATES + ", outlook: {states: [c], within: 1m}, "
                                        + TimedModels.DERIVED)
                                .definition()),
                RandomModels.model("full", RandomModels.standard("full", 3)),
                ModelFiles.read(Path.of("examples/pump-faults.yaml")),
                ModelFiles.read(Path.of("examples/floor.yaml")));
        List<byte[]> seeds = Stream.of(
                        "{'model': 'm', 'time': 1700000000000, 'values': {'x': 'a'}}",
                        "{'model': 'm', 'columns': {'x': ['a', 'b']}, 'times': [1, 2], 'end': true}",
                        "{'model': 'c', 'id': 7, 'time': '2023-11-14T22:13:20Z', 'label': 'a', 'values': {'colour': 'red', 'size': 2.5, 'note': 'one two'}}",
                        "{'model': 'c', 'columns': {'size': [1, 2]}, 'labels': ['a', 'b']}",
                        "{'model': 'machines', 'label': 'idle', 'values': {'temperature': 50.5, 'vibration': 1, 'errors': 2}}",
                        "{'model': 'timed', 'time': 1600000000000, 'values': {'x': 1.5, 'total': 20}}",
                        "{'model': 'full', 'values': {'a': 1, 'b': 2, 'c': 3, 'd': 4}}",
                        "{'model': 'pump-faults', 'values': {'heat': 'alarm', 'seal': 'tight'}}",
                        "{'model': 'floor', 'values': {'width': 2, 'height': 2, 'pixels': [1, 0, 1, 1]}}")
                .map(Samples::json)
                .flatMap(json -> Stream.of(
                        json,
                        new ObservationWriter(Format.AVRO, Framing.SINGLE_OBJECT)
                                .write(new ValueReader(null, null).observation(json, null))))
                .toList();
        ResultWriter writer = new ResultWriter(Format.JSON, Framing.SINGLE_OBJECT);
        Set<Class<?>> kinds = new HashSet<>();
        for (int i = 0; i < RECORDS; i++) {
            sim.send("k" + random.nextInt(20), mutated(seeds.get(random.nextInt(seeds.size()))));
            if (i % 100 == 0) {
                sim.pass(500);
            }
            for (Result result : sim.results) {
                kinds.add(result.getClass());
                assertThat(writer.write(result).length).isLessThan(Limits.RECORD_BYTES);
                assertThat(numbers(result).allMatch(Double::isFinite)).isTrue();
            }
            sim.results.clear();
        }
        assertThat(kinds).hasSize(Channel.OUTPUTS.size());
    }

    private static DoubleStream numbers(Result result) {
        if (result instanceof Result.Belief belief) {
            return DoubleStream.concat(
                    Arrays.stream(belief.probabilities().values()),
                    DoubleStream.of(belief.logLikelihood(), belief.pathLogProbability(), belief.surprise()));
        }
        Stream<Distribution> parts = result instanceof Result.Classification one
                ? Stream.of(one.probabilities(), one.explanation())
                : result instanceof Result.Inference one ? one.marginals().values().stream() : Stream.empty();
        return parts.filter(Objects::nonNull).flatMapToDouble(part -> Arrays.stream(part.values()));
    }

    static Stream<Arguments> files() throws IOException {
        Model learned = Samples.batchFit(Samples.classifier(""), List.of(Samples.labelled(new SplittableRandom(1))));
        return Stream.of(
                Arguments.of("n.bif", NetworkFilesTest.BIF.getBytes(UTF_8)),
                Arguments.of("n.uai", NetworkFilesTest.UAI.getBytes(UTF_8)),
                Arguments.of(
                        "n.uai", NetworkFilesTest.UAI.replace("BAYES", "MARKOV").getBytes(UTF_8)),
                Arguments.of("n.yaml", Files.readAllBytes(Path.of("examples/pump-faults.yaml"))),
                Arguments.of("m.yaml", Files.readAllBytes(Path.of("examples/machines.yaml"))),
                Arguments.of("c.json", learned.document().toJson(false)),
                Arguments.of(
                        "m.json",
                        RandomModels.model("m", RandomModels.standard("mixture", 2))
                                .document()
                                .toJson(false)),
                Arguments.of(
                        "m.json",
                        RandomModels.model("m", RandomModels.standard("full", 2))
                                .document()
                                .toJson(false)));
    }

    @ParameterizedTest
    @MethodSource("files")
    void anyModelFileGivesAModelOrARefusalThatNamesIt(String name, byte[] good) throws IOException {
        for (int i = 0; i < RECORDS / 20; i++) {
            try {
                Model model = ModelFiles.read(new ByteArrayInputStream(mutated(good)), name);
                assertThat(ModelFiles.read(
                                        new ByteArrayInputStream(
                                                model.document().toJson(false)),
                                        "again.json")
                                .version())
                        .isEqualTo(model.version());
            } catch (UserError refusal) {
                assertThat(refusal).hasMessageStartingWith(name);
            }
        }
    }

    @Test
    void damagedStateIsNeverReadAsState() {
        Sim sim = new Sim(1, Samples.two("")).symbols("k", "abba");
        Map.Entry<byte[], byte[]> stored = sim.partitions.get(0).store.lastEntry();
        for (int i = 0; i < RECORDS / 10; i++) {
            byte[] bytes = mutated(stored.getValue());
            try {
                assertThat(StoredValue.open(bytes) == null).isEqualTo(!Arrays.equals(bytes, stored.getValue()));
            } catch (StoredValue.TooNew e) {
                assertThat(bytes[0]).isNotIn(StoredValue.FIRST_FORMAT, StoredValue.LAST_FORMAT);
            }
        }
        sim.partitions.get(0).store.put(stored.getKey(), new byte[] {1, 2, 3, 4, 5, 6, 7});
        sim.partitions.get(0).restart();
        assertThat(sim.symbols("k", "a").last(Result.Belief.class).index()).isZero();
    }
}
