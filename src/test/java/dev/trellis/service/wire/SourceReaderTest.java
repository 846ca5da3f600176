package dev.trellis.service.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.trellis.engine.event.Origin;
import dev.trellis.event.BadEvent;
import dev.trellis.event.UserError;
import dev.trellis.internal.field.Field;
import dev.trellis.support.Samples;
import dev.trellis.support.StandInRegistry;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.apache.avro.io.BinaryData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceReaderTest {
    private static final byte[] VALUE = Samples.json("{'x': 1}");
    private static final List<Field> FIELDS = Field.all(List.of("x"), Field.Kind.NUMBER);

    private static SourceReader reader(String keys) {
        return new SourceReader(
                Source.parse(("{'topic': 't', 'model': 'm'" + keys + "}")
                        .replace('\'', '"')
                        .replace("`", "\\\"")),
                null);
    }

    private static InputRecord record(byte[] key, byte[] value) {
        return new InputRecord(key, new Origin("t", 0, 0, 0, -1, value), header -> null);
    }

    @ParameterizedTest
    @CsvSource({
        "int, 00000041, 65",
        "int, 00000080, 128",
        "long, ffffffffffffffff, -1",
        "string, 610962, 'a\tb'",
        "uuid, 123e4567e89b12d3a456426614174000, 123e4567-e89b-12d3-a456-426614174000"
    })
    void aBinaryKeyIsDecodedByItsFormatAndRefusedWithout(String format, String hex, String key) {
        InputRecord record = record(HexFormat.of().parseHex(hex), VALUE);
        assertThat(reader(", 'keyFormat': '" + format + "'").match(record).key())
                .isEqualTo(key);
        assertThatThrownBy(() -> reader("").match(record))
                .isInstanceOf(BadEvent.class)
                .hasMessageContaining("keyFormat");
    }

    @Test
    void aFramedKeyIsTheSameUnderEverySchemaId() throws IOException {
        try (StandInRegistry registry = new StandInRegistry()) {
            SourceReader reader = new SourceReader(reader("").source(), new SchemaRegistry(registry.url(), null, null));
            for (String schema : List.of(
                    "'string'", "{'type': 'record', 'name': 'Key', 'fields': [{'name': 'id', 'type': 'string'}]}")) {
                byte[] key = ByteBuffer.allocate(7)
                        .put((byte) 0)
                        .putInt(registry.add(schema.replace('\'', '"')))
                        .put((byte) 2)
                        .put((byte) 'k')
                        .array();
                assertThat(reader.match(record(key, VALUE)).key()).isEqualTo("k");
            }
        }
    }

    @Test
    void aTombstoneEndsOnlyASequenceThatItsKeyNames() {
        InputRecord tombstone = record(Samples.json("{'payload': {'id': 7}}"), new byte[0]);
        assertThat(reader(", 'key': '$key.payload.id'").ended(tombstone)).isEqualTo("7");
        assertThat(reader(", 'key': 'device'").ended(tombstone)).isNull();
        assertThat(reader(", 'key': 'device'").match(tombstone)).isNull();
        assertThat(reader("").ended(record(VALUE, VALUE))).isNull();
    }

    /** Reads a record of x, which is 1, and then of a field v with this type and these bytes. */
    private static SourceReader.Match avro(SourceReader reader, byte[] field) {
        return reader.match(record(
                null,
                ByteBuffer.allocate(1 + field.length).put((byte) 2).put(field).array()));
    }

    private static SourceReader ofType(String type, String keys) {
        return reader(keys
                + ", 'schema': '{`type`: `record`, `name`: `r`, `fields`: [{`name`: `x`, `type`: `int`}, {`name`: `v`, `type`: "
                + type + "}]}'");
    }

    @ParameterizedTest
    @CsvSource({
        "timestamp-micros, 1704067200000000, 2024-01-01T00:00:00Z",
        "local-timestamp-millis, 1704067200000, 2023-12-31T23:00:00Z",
        "local-timestamp-micros, 1719792000000000, 2024-06-30T22:00:00Z"
    })
    void anAvroTimeHasItsOwnUnitAndALocalOneIsInTheSourcesZone(String type, long value, Instant expected) {
        SourceReader reader = ofType(
                "{`type`: `long`, `logicalType`: `" + type + "`}",
                ", 'time': 'v', 'timeFormat': 'us', 'timeZone': 'Europe/Berlin'");
        byte[] bytes = new byte[10];
        assertThat(reader.event(avro(reader, Arrays.copyOf(bytes, BinaryData.encodeLong(value, bytes, 0))), FIELDS)
                        .time())
                .isEqualTo(expected.toEpochMilli());
    }

    @Test
    void anAvroIdKeepsAllItsDigits() {
        SourceReader decimals = ofType(
                "{`type`: `fixed`, `name`: `f`, `size`: 9, `logicalType`: `decimal`, `precision`: 20, `scale`: 0}",
                ", 'key': 'v'");
        assertThat(avro(decimals, new BigInteger("89012345678901234567").toByteArray())
                        .key())
                .isEqualTo("89012345678901234567");
        SourceReader uuids =
                ofType("{`type`: `fixed`, `name`: `f`, `size`: 16, `logicalType`: `uuid`}", ", 'key': 'v'");
        assertThat(avro(uuids, HexFormat.of().parseHex("123e4567e89b12d3a456426614174000"))
                        .key())
                .isEqualTo("123e4567-e89b-12d3-a456-426614174000");
    }

    @Test
    void aPathOverAWholeArrayIsRefused() {
        assertThatThrownBy(() -> reader(", 'fields': {'x': 'readings[*].x'}"))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("every item of an array");
    }
}
