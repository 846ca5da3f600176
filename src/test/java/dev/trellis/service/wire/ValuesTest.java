package dev.trellis.service.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.event.Subject;
import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.hmm.Filter;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.specific.SpecificData;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
    private static final Origin ORIGIN = new Origin("in", 2, 7, 5, 3, new byte[] {1, -1});
    private static final Subject SUBJECT = new Subject("ключ", "m", "v");
    private static final Distribution TWO = new Distribution(List.of("a", "b"), new double[] {0.75, 0.25});

    private final ValueReader reader = new ValueReader(null, null);

    @BeforeAll
    static void trustTheGeneratedClasses() {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.DEFAULT, type -> type.getPackageName().equals("dev.trellis.avro")));
    }

    static Stream<Result> results() {
        return Stream.of(
                new Result.Belief(
                        SUBJECT,
                        "s",
                        1,
                        2,
                        "a",
                        0.75,
                        TWO,
                        "b",
                        -3,
                        -2,
                        0.5,
                        List.of("x"),
                        4,
                        TWO,
                        new Filter.Outlook(0.02, 15.0),
                        ORIGIN),
                new Result.Change(SUBJECT, "s", 1, 2, "a", null, 0.9),
                new Result.Run(SUBJECT, "s", "a", 3, 4, 99, 1, true, "end"),
                new Result.Classification(SUBJECT, "id", 2, null, TWO, "a", List.of(), TWO),
                new Result.Inference(
                        SUBJECT,
                        null,
                        2,
                        Map.of("v", TWO),
                        -1.5,
                        true,
                        false,
                        Map.of("v", "a"),
                        List.of(),
                        new Result.Frame(2, 1, "11", "10", -1, -2)),
                new Result.Rejection(null, "m", Reason.LATE, "why", ORIGIN));
    }

    @ParameterizedTest
    @MethodSource("results")
    void theGeneratedClassesReadWhatIsWrittenAndJsonSaysTheSame(Result result) throws IOException {
        Schema schema = Channel.of(result).schema();
        byte[] avro = new ResultWriter(Format.AVRO, Framing.SINGLE_OBJECT).write(result);
        JsonNode json = Json.mapper().readTree(new ResultWriter(Format.JSON, Framing.SINGLE_OBJECT).write(result));
        GenericRecord generated = new BinaryMessageDecoder<GenericRecord>(SpecificData.get(), schema).decode(avro);
        assertThat(generated.getClass().getName()).isEqualTo(schema.getFullName());
        assertThat(generated.get("model")).hasToString("m");
        assertThat(reader.tree(avro, null)).hasToString(json.toString());
        assertThat(schema.getFields()).allMatch(field -> field.doc() != null);
    }

    @Test
    void theSchemaListsEveryReason() {
        assertThat(Channel.REJECTED.schema().getField("reason").doc())
                .contains(Stream.of(Reason.values()).map(Reason::word).toList());
    }

    @Test
    void anObservationFromTheGeneratedClassIsRead() throws IOException {
        Map<CharSequence, Object> values = new HashMap<>(Map.of("n", 3L, "x", 1.5, "s", "red", "f", true));
        values.put("gone", null);
        Observation read = reader.observation(
                Utils.toArray(dev.trellis.avro.Observation.newBuilder()
                        .setModel("m")
                        .setTime(9L)
                        .setEnd(true)
                        .setValues(values)
                        .build()
                        .toByteBuffer()),
                null);
        assertThat(read)
                .extracting(
                        Observation::model,
                        Observation::end,
                        one -> one.events().get(0).time())
                .containsExactly("m", true, 9L);
        values.forEach((name, value) ->
                assertThat(read.events().get(0).values().get(name.toString())).isEqualTo(value));
    }

    @ParameterizedTest
    @EnumSource(Format.class)
    void aBatchAndALabelSurviveTheWire(Format format) {
        ObservationWriter writer = new ObservationWriter(format, Framing.SINGLE_OBJECT);
        Observation read = reader.observation(
                writer.write(new Observation(
                        "m",
                        List.of(
                                new Event(5, "i", null, Values.of(Map.of("x", 1.5))),
                                new Event(Event.NO_TIME, null, "l", Values.of(Map.of("y", "b")))),
                        true,
                        false)),
                null);
        assertThat(read.events())
                .extracting(
                        Event::time,
                        Event::id,
                        Event::label,
                        event -> event.values().get("x"),
                        event -> event.values().get("y"))
                .containsExactly(tuple(5L, "i", null, 1.5, null), tuple(Event.NO_TIME, null, "l", null, "b"));
        assertThat(reader.label(writer.write(new Label(null, "i", "l")), null)).isEqualTo(new Label(null, "i", "l"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "1709302500000",
                "2024-03-01T14:15:00Z",
                "2024-03-01T15:15:00.000+01:00",
                "2024-03-01 14:15",
                "2024-03-01 14:15:00 UTC",
                "2024-03-01 16:15:00+0200",
                "2024/3/1 14:15:00",
                "01.03.2024 14:15",
                "1 Mar 2024 14:15",
                "1-Mar-24 2:15 PM",
                "March 1, 2024, 2:15:00 pm",
                "Fri, 01 Mar 2024 14:15:00 GMT"
            })
    void theUsualSpellingsOfATimeAreRead(String text) {
        assertThat(new TimeReader(TimeReader.Settings.STANDARD).read(text)).isEqualTo(1_709_302_500_000L);
    }

    @ParameterizedTest
    @CsvSource({
        "s,1709302500.0",
        "ns,1709302500000000000",
        "dmy,1/3/2024 15:15",
        "mdy,03-01-24 3:15 PM",
        "yyyyMMdd HHmm,20240301 1515"
    })
    void aFormatSettlesTheOthers(String format, String text) {
        assertThat(new TimeReader(new TimeReader.Settings(format, ZoneId.of("Europe/Berlin"), "--time-format", true))
                        .read(text))
                .isEqualTo(1_709_302_500_000L);
    }
}
