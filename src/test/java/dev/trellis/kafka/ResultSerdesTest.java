package dev.trellis.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.avro.Belief;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ValueReader;
import dev.trellis.support.StandInRegistry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ResultSerdesTest {
    /** A record as 0.1.0's service wrote it. */
    private static byte[] stored(String channel) throws IOException {
        return Files.readAllLines(Path.of("src/test/resources/stored-v1.txt")).stream()
                .filter(line -> line.startsWith("avro " + channel + " "))
                .map(line -> Base64.getDecoder().decode(line.substring(line.lastIndexOf(' ') + 1)))
                .findFirst()
                .orElseThrow();
    }

    private static Belief belief() throws IOException {
        return ResultSerdes.avro().beliefs().deserializer().deserialize("t", stored("beliefs"));
    }

    @Test
    void everyResultOfTheServiceSurvivesEveryFraming() throws IOException {
        try (StandInRegistry registry = new StandInRegistry()) {
            ResultSerdes reader = ResultSerdes.registry(registry.url());
            roundTrip("beliefs", reader, ResultSerdes::beliefs);
            roundTrip("changes", reader, ResultSerdes::changes);
            roundTrip("decoded", reader, ResultSerdes::decoded);
            roundTrip("classifications", reader, ResultSerdes::classifications);
            roundTrip("inferences", reader, ResultSerdes::inferences);
            roundTrip("rejected", reader, ResultSerdes::rejections);
            assertThat(registry.subjects).hasSize(6).contains("beliefs-value");
        }
    }

    private static <T extends GenericRecord> void roundTrip(
            String topic, ResultSerdes reader, Function<ResultSerdes, Serde<T>> type) throws IOException {
        T result = type.apply(reader).deserializer().deserialize(topic, stored(topic));
        assertThat(result.get("model")).isEqualTo("m");
        assertThat(type.apply(ResultSerdes.avro()).serializer().serialize(topic, result))
                .isEqualTo(encode(result));
        for (ResultSerdes writer : List.of(ResultSerdes.avro(), ResultSerdes.json(), reader)) {
            byte[] bytes = type.apply(writer).serializer().serialize(topic, result);
            assertThat(type.apply(reader).deserializer().deserialize(topic, bytes))
                    .isEqualTo(result);
        }
    }

    private static byte[] encode(GenericRecord record) throws IOException {
        return new BinaryMessageEncoder<GenericRecord>(GenericData.get(), record.getSchema())
                .encode(record)
                .array();
    }

    @Test
    void aWriterSchemaMayHaveFewerAndMoreFields() throws IOException {
        Belief belief = belief();
        Schema other = Schema.createRecord(
                "Belief",
                null,
                "dev.trellis.avro",
                false,
                Stream.concat(
                                Stream.of(new Schema.Field("extra", Schema.create(Schema.Type.STRING))),
                                belief.getSchema().getFields().stream()
                                        .filter(field -> !field.name().equals("forecast"))
                                        .map(field -> new Schema.Field(field, field.schema())))
                        .toList());
        GenericRecordBuilder builder = new GenericRecordBuilder(other);
        other.getFields().forEach(field -> builder.set(field, field.pos() == 0 ? "more" : belief.get(field.name())));
        byte[] single = encode(builder.build());
        belief.setForecast(null);
        assertThat(ResultSerdes.avro()
                        .withWriterSchemas(other)
                        .beliefs()
                        .deserializer()
                        .deserialize("t", single))
                .isEqualTo(belief);
        try (StandInRegistry registry = new StandInRegistry()) {
            byte[] framed = ByteBuffer.allocate(single.length - 5)
                    .put((byte) 0)
                    .putInt(registry.add(other.toString()))
                    .put(single, 10, single.length - 10)
                    .array();
            assertThat(ResultSerdes.registry(registry.url())
                            .beliefs()
                            .deserializer()
                            .deserialize("t", framed))
                    .isEqualTo(belief);
        }
    }

    @Test
    void theJavadocsExampleReadsTheServicesTopic() throws IOException {
        StreamsBuilder builder = new StreamsBuilder();
        Serde<Belief> serde = ResultSerdes.avro().beliefs();
        KStream<String, Belief> beliefs = builder.stream("trellis.beliefs", Consumed.with(Serdes.String(), serde));
        List<CharSequence> states = new ArrayList<>();
        beliefs.foreach((key, belief) -> states.add(belief.getState()));
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build())) {
            driver.createInputTopic("trellis.beliefs", new StringSerializer(), new ByteArraySerializer())
                    .pipeInput("k", stored("beliefs"));
        }
        assertThat(states).containsExactly("a");
    }

    @Test
    void infinitiesAndNullsPassThroughJson() throws IOException {
        Serde<Belief> serde = ResultSerdes.json().beliefs();
        Belief belief = belief();
        belief.setPathLogProbability(Double.NEGATIVE_INFINITY);
        assertThat(serde.deserializer().deserialize("t", serde.serializer().serialize("t", belief)))
                .isEqualTo(belief);
        assertThat(serde.deserializer().deserialize("t", serde.serializer().serialize("t", null)))
                .isNull();
    }

    @Test
    void aFaultNamesTheTopicAndTheCause() throws IOException {
        assertRefused(stored("beliefs"), "the value's schema is Belief");
        assertRefused(Arrays.copyOf(stored("changes"), 14), "it ends too soon");
        assertRefused(new byte[] {0, 0, 0, 0, 1, 2}, "use ResultSerdes.registry(url)");
        assertRefused("{\"key\": 1}".getBytes(UTF_8), "the field key must be of type string, but is 1");
    }

    private static void assertRefused(byte[] value, String cause) {
        assertThatThrownBy(() -> ResultSerdes.avro().changes().deserializer().deserialize("t", value))
                .isInstanceOf(SerializationException.class)
                .hasMessageStartingWith("cannot read the Change from t: ")
                .hasMessageEndingWith(cause);
    }

    @ParameterizedTest
    @EnumSource(Channel.class)
    void everyPresentSchemaIsKnown(Channel channel) {
        assertThatThrownBy(() -> new ValueReader(null, null).tree(Framing.SINGLE_OBJECT.header(channel), null))
                .as(
                        "add this line to known-schemas.jsonl, and keep the others: %s",
                        SchemaNormalization.toParsingForm(channel.schema()))
                .hasMessageEndingWith("it ends too soon");
    }
}
