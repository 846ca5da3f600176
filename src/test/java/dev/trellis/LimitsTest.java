package dev.trellis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.files.Images;
import dev.trellis.internal.Limits;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkDefinition;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ResultWriter;
import dev.trellis.service.wire.ValueReader;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad and oversized input. The build runs this in a heap of 128 MB. */
@Timeout(60)
class LimitsTest {
    private static final String MACHINES = "{'model': 'machines', 'values': {";

    private static String many(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }

    /** An Avro observation for the default model, up to its values, followed by these bytes. */
    private static byte[] avro(int... rest) {
        ByteBuffer bytes = ByteBuffer.allocate(15 + rest.length)
                .put(Framing.SINGLE_OBJECT.header(Channel.OBSERVATIONS))
                .put(new byte[5]);
        Arrays.stream(rest).forEach(value -> bytes.put((byte) value));
        return bytes.array();
    }

    private static Arguments bad(String what, Reason reason, String json) {
        return Arguments.of(what, reason, Samples.json(json));
    }

    static Stream<Arguments> records() {
        return Stream.of(
                Arguments.of("null", Reason.UNREADABLE, null),
                bad("empty", Reason.UNREADABLE, ""),
                bad("cut short", Reason.UNREADABLE, MACHINES),
                bad("two objects", Reason.UNREADABLE, "{'end': true} {}"),
                bad("flat", Reason.UNREADABLE, "{'model': 'm', 'x': 'a'}"),
                bad("deep", Reason.UNREADABLE, MACHINES + "'errors': " + "[".repeat(100_000)),
                bad("twice", Reason.UNREADABLE, MACHINES + "'errors': 1, 'errors': 2}}"),
                bad(
                        "unequal columns",
                        Reason.UNREADABLE,
                        "{'model': 'machines', 'columns': {'errors': [1, 2], 'vibration': [1]}}"),
                Arguments.of("a 2 GB array", Reason.UNREADABLE, avro(0, 2, 2, 2, 'x', 0xFE, 0xFF, 0xFF, 0xFF, 0x0D)),
                Arguments.of("a 2 GB string", Reason.UNREADABLE, avro(2, 2, 0xFE, 0xFF, 0xFF, 0xFF, 0x0D)),
                Arguments.of("no registry", Reason.UNKNOWN_SCHEMA, new byte[] {0, 0, 0, 0, 1, 0}),
                bad("no such model", Reason.UNKNOWN_MODEL, "{'model': 'z', 'end': true}"),
                bad("NaN", Reason.BAD_VALUE, MACHINES + "'vibration': NaN}}"),
                bad("text", Reason.BAD_VALUE, MACHINES + "'vibration': '1d'}}"),
                bad("negative count", Reason.BAD_VALUE, MACHINES + "'errors': -1}}"),
                bad("fractional count", Reason.BAD_VALUE, MACHINES + "'errors': 1.5}}"),
                bad(
                        "nanoseconds",
                        Reason.BAD_VALUE,
                        "{'model': 'm', 'time': 1700000000000000000, 'values': {'x': 'a'}}"),
                bad("other fields", Reason.NO_FIELDS, MACHINES + "'z': 1}}"),
                bad("Infinity", Reason.TOO_LARGE, MACHINES + "'vibration': Infinity}}"),
                bad("1e308", Reason.TOO_LARGE, MACHINES + "'vibration': 1e308}}"),
                bad("record", Reason.TOO_LARGE, MACHINES + "'errors': 1}}" + " ".repeat(Limits.RECORD_BYTES)),
                bad("fields", Reason.TOO_LARGE, MACHINES + many(Limits.FIELDS + 1, i -> "'f" + i + "': 1") + "}}"),
                bad(
                        "batch",
                        Reason.TOO_LARGE,
                        "{'model': 'm', 'columns': {'x': [" + many(Limits.BATCH_ROWS + 1, i -> "1") + "]}}"),
                bad(
                        "a classifier's batch",
                        Reason.TOO_LARGE,
                        "{'model': 'c', 'columns': {'size': [" + many(10_001, i -> "1") + "]}}"),
                bad(
                        "label",
                        Reason.TOO_LARGE,
                        "{'model': 'c', 'label': '" + "x".repeat(Limits.CLASS_LENGTH + 1)
                                + "', 'values': {'size': 1}}"),
                bad(
                        "words to learn",
                        Reason.TOO_LARGE,
                        "{'model': 'c', 'label': 'x', 'values': {'note': '" + "a ".repeat(200_000) + "'}}"),
                bad(
                        "frame",
                        Reason.TOO_LARGE,
                        "{'model': 'floor', 'values': {'width': 1e9, 'height': 1e9, 'pixels': '1'}}"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("records")
    void aBadRecordIsRejectedAndChangesNothing(String what, Reason reason, byte[] value) {
        Sim sim = new Sim(
                        1,
                        Samples.two(""),
                        Samples.classifier(""),
                        ModelFiles.read(Path.of("examples/machines.yaml")),
                        ModelFiles.read(Path.of("examples/floor.yaml")))
                .send("k", value);
        assertThat(sim.reasons()).containsExactly(reason);
        assertThat(sim.results).hasSize(1);
        assertThat(sim.partitions.get(0).store).isEmpty();
    }

    @Test
    void keysAreShortUtf8() {
        assertThatThrownBy(() -> ValueReader.key(new byte[Limits.KEY_BYTES + 1]))
                .hasMessageContaining("the limit is 1024");
        assertThatThrownBy(() -> ValueReader.key(new byte[] {-1})).hasMessageContaining("not UTF-8");
        assertThat(new Sim(1, Samples.two("")).symbols(null, "a").reasons()).containsExactly(Reason.NO_KEY);
    }

    @Test
    void aClassTooManyIsRejected() {
        Sim sim = new Sim(1, Samples.classifier(""));
        IntStream.rangeClosed(0, Limits.CLASSES)
                .forEach(i -> sim.send("k", "{'label': 'c" + i + "', 'values': {'colour': 'red'}}"));
        assertThat(sim.reasons()).containsExactly(Reason.TOO_LARGE);
    }

    @Test
    void manyNewWordsAmongManyClassesTakeLittleMemoryAndStorage() {
        Sim sim = new Sim(1, Samples.classifier(""));
        IntStream.range(0, Limits.CLASSES)
                .forEach(i -> sim.send("k", "{'label': 'c" + i + "', 'values': {'note': 'x'}}"));
        String words = "'values': {'note': '" + many(55_000, i -> "w" + i) + "'}}";
        sim.send("k", "{'label': 'c999', " + words).pass(200).partitions.get(0).restart();
        sim.send("k", "{'values': {'note': 'w54999'}}");
        assertThat(sim.reasons()).isEmpty();
        Distribution served = sim.last(Result.Classification.class).probabilities();
        assertThat(served.of("c999") / served.of("c0")).isCloseTo(2 * (2.0 / 110_002) / (1.0 / 55_002), within(1e-12));
        assertThat(sim.partitions.get(0).store.values().stream()
                        .mapToLong(value -> value.length)
                        .sum())
                .isLessThan(2_000_000);
        assertThatThrownBy(() -> sim.learned("c")).hasMessageContaining("a model file holds at most");
    }

    @ParameterizedTest
    @ValueSource(strings = {"m.json", "m.yaml"})
    void aLargeModelIsWrittenAndReadInMemoryProportionalToItsNumbers(String name, @TempDir Path folder) {
        Model model = RandomModels.model("m", RandomModels.standard("categorical", 1000));
        ModelFiles.write(model, folder.resolve(name));
        assertThat(ModelFiles.read(folder.resolve(name)).version()).isEqualTo(model.version());
    }

    @Test
    void aLongFlatTableIsReadInMemoryProportionalToItsNumbers() {
        String variables = many(20, i -> "\"v" + i + "\"");
        Model model =
                ModelFiles.parseJson("{\"name\": \"n\", \"kind\": \"network\", \"directed\": false, \"variables\": {"
                        + many(20, i -> "\"v" + i + "\": [0, 1]") + "}, \"factors\": [{\"scope\": [" + variables
                        + "], \"table\": ["
                        + "0.5,".repeat((1 << 20) - 1) + "2]}]}");
        assertThat(((NetworkDefinition) model.definition()).tables().get(0).values())
                .hasSize(1 << 20)
                .endsWith(0.5, 2);
    }

    @Test
    void eventsPastTheHeldLimitLeaveEarlyAndNoneIsLost() {
        Sim sim = new Sim(1, Samples.two("grace: 1h\npublish: decoded"))
                .send(
                        "k",
                        "{'columns': {'x': [" + many(10_000, i -> "'a'") + "]}, 'times': ["
                                + many(10_000, Integer::toString) + "]}");
        assertThat(sim.partitions.get(0).store.values().stream()
                        .mapToInt(value -> value.length)
                        .max()
                        .orElseThrow())
                .isBetween(Limits.HELD_BYTES - 1000, Limits.HELD_BYTES + 1000);
        assertThat(sim.end("k").path()).hasSize(10_000);
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void aRejectionFitsARecordAndSaysIfItWasCut(Format format) {
        ResultWriter writer = new ResultWriter(format, Framing.SINGLE_OBJECT);
        byte[] bytes = writer.write(new Result.Rejection(
                "\1".repeat(1024),
                "m",
                Reason.UNREADABLE,
                "\u20AC".repeat(9000),
                new Origin("t".repeat(249), 0, 0, 0, -1, new byte[2 << 20])));
        assertThat(bytes.length).isBetween(1_000_000, Limits.RECORD_BYTES);
        assertThat(new ValueReader(null, null)
                        .tree(bytes, null)
                        .path("truncated")
                        .asBoolean())
                .isTrue();
    }

    static Stream<Arguments> models() {
        String bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
                + many(12, i -> "a" + (i + 1) + ": &a" + (i + 1) + " [" + many(9, j -> "*a" + i) + "]\n")
                        .replace("\n,", "\n");
        String wide = many(31, i -> "v" + i);
        return Stream.of(
                Arguments.of("m.yaml", bomb, "counting those behind aliases"),
                Arguments.of("m.json", "[".repeat(100_000), "nested more than 64 deep"),
                Arguments.of(
                        "m.yaml",
                        "{name: m, kind: hmm, states: [" + many(Limits.STATES + 1, i -> "s" + i) + "]}",
                        "the limit is 2048"),
                Arguments.of(
                        "m.yaml",
                        "{name: m, kind: classifier, features: [{type: gaussian, fields: ["
                                + many(Limits.FIELDS + 1, i -> "f" + i) + "]}]}",
                        "the limit is 4096"),
                Arguments.of("n.uai", "MARKOV 1 999999999", "needs 1 to 10000 states"),
                Arguments.of(
                        "n.bif",
                        many(31, i -> "variable v" + i + " { type discrete [2] {a, b}; }") + " probability (" + wide
                                + ") { default 0.5 0.5; }",
                        "past the limit"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("models")
    void aModelPastALimitIsRefused(String name, String text, String message) {
        assertThatThrownBy(() -> ModelFiles.read(new ByteArrayInputStream(text.getBytes(UTF_8)), name))
                .isInstanceOf(UserError.class)
                .hasMessageContaining(message);
    }

    @Test
    void aHugeFileIsRefusedUnread(@TempDir Path folder) throws IOException {
        try (RandomAccessFile file =
                new RandomAccessFile(folder.resolve("m.json").toFile(), "rw")) {
            file.setLength(Limits.MODEL_BYTES + 1L);
        }
        assertThatThrownBy(() -> ModelFiles.read(folder.resolve("m.json"))).hasMessageContaining("128 MiB");
        assertThatThrownBy(() -> Images.read(new ByteArrayInputStream("P4 100000 100000 ".getBytes(UTF_8)), "p.pbm"))
                .hasMessageContaining("25000000 pixels");
    }
}
