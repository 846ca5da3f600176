package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/** Reads record values in any of the accepted encodings, for one thread. Every fault is a {@link BadEvent}. */
public final class ValueReader {
    /** The header in which newer Confluent clients name the schema. */
    public static final String SCHEMA_HEADER = "__value_schema_id";

    private static final int SINGLE_OBJECT_HEADER = 10;
    private static final int CONFLUENT_HEADER = 5;
    private static final int GUID_HEADER = 17;

    private final @Nullable SchemaRegistry registry;
    private final @Nullable Schema own;
    private final KnownSchemas known;

    /** Ends the message for a record that needs a registry when there is none. */
    private final String noRegistry;

    private final IdentityHashMap<Schema, Boolean> isObservation = new IdentityHashMap<>();
    private final Cells cells = new Cells();
    private final TimeReader times = new TimeReader(TimeReader.Settings.STANDARD);
    private @Nullable BinaryDecoder decoder;

    /** Where a value's content starts, and its schema unless it is JSON. */
    private record Payload(
            byte[] bytes, int start, @Nullable Schema schema) {}

    private interface AvroParser<T> {
        T parse(BinaryDecoder in) throws IOException;
    }

    /**
     * A reader of Trellis's own schemas and the registry's.
     *
     * @param own the schema of a user's topic, whose values may then also be bare Avro
     */
    public ValueReader(@Nullable SchemaRegistry registry, @Nullable Schema own) {
        this(registry, own, KnownSchemas.OWN.with(Stream.ofNullable(own).toList()), "no --schema-registry-url is set");
    }

    private ValueReader(
            @Nullable SchemaRegistry registry, @Nullable Schema own, KnownSchemas known, String noRegistry) {
        this.registry = registry;
        this.own = own;
        this.known = known;
        this.noRegistry = noRegistry;
    }

    /** A reader whose messages are for users of the Serdes, who have no flags to set. */
    public static ValueReader forLibrary(@Nullable SchemaRegistry registry, KnownSchemas known) {
        return new ValueReader(registry, null, known, "this Serde has none; use ResultSerdes.registry(url)");
    }

    /** A result as an object of its generated class, whichever version of the schema wrote it. */
    public SpecificRecord result(Channel channel, byte[] value, byte @Nullable [] schemaHeader) {
        Payload payload = payload(value, schemaHeader);
        Schema writer = payload.schema;
        if (writer != null && !writer.getName().equals(channel.schema().getName())) {
            throw ObservationParts.unreadable("the value's schema is " + writer.getName());
        }
        SpecificRecord record = channel.newRecord();
        RecordBuilder.fill(record, tree(payload));
        return record;
    }

    public Observation observation(byte @Nullable [] value, byte @Nullable [] schemaHeader) {
        Payload payload = payload(value, schemaHeader);
        Schema schema = payload.schema;
        if (schema != null && isObservation.computeIfAbsent(schema, ValueReader::isObservation)) {
            return avro(payload, in -> AvroObservations.read(in, cells)).build(times);
        }
        try (JsonParser in = schema == null
                ? Json.FACTORY.createParser(payload.bytes, payload.start, payload.bytes.length - payload.start)
                : tree(payload).traverse()) {
            return JsonObservations.read(in, cells).build(times);
        } catch (IOException e) {
            throw Json.unreadable(e);
        }
    }

    private static boolean isObservation(Schema schema) {
        return SchemaNormalization.toParsingForm(schema)
                .equals(SchemaNormalization.toParsingForm(Channel.OBSERVATIONS.schema()));
    }

    public Label label(byte @Nullable [] value, byte @Nullable [] schemaHeader) {
        JsonNode tree = tree(value, schemaHeader);
        String id = Text.name("the id", cell(tree.path("id")));
        String label = Text.name("the label", cell(tree.path("label")));
        if (id == null || label == null) {
            throw ObservationParts.unreadable("a record on the labels topic needs an id and a label");
        }
        return new Label(Text.name("the model's name", cell(tree.path("model"))), id, label);
    }

    /** A node as an event's cell. */
    static @Nullable Object cell(JsonNode node) {
        if (node.isNull() || node.isMissingNode()) {
            return null;
        }
        if (node.isFloatingPointNumber()) {
            return node.doubleValue();
        }
        if (node.isIntegralNumber() && node.canConvertToLong()) {
            return node.longValue();
        }
        return node.isContainerNode() ? node.toString() : node.asText();
    }

    /** Any value as plain JSON. */
    public JsonNode tree(byte @Nullable [] value, byte @Nullable [] schemaHeader) {
        return tree(payload(value, schemaHeader));
    }

    private JsonNode tree(Payload payload) {
        Schema schema = payload.schema;
        if (schema != null) {
            return avro(payload, in -> AvroTree.read(schema, in, payload.bytes.length));
        }
        try {
            return Json.mapper().readTree(payload.bytes, payload.start, payload.bytes.length - payload.start);
        } catch (IOException e) {
            throw Json.unreadable(e);
        }
    }

    private <T> T avro(Payload payload, AvroParser<T> parser) {
        BinaryDecoder in = DecoderFactory.get()
                .binaryDecoder(payload.bytes, payload.start, payload.bytes.length - payload.start, decoder);
        decoder = in;
        try {
            T value = parser.parse(in);
            if (!in.isEnd()) {
                throw new IOException("bytes are left over");
            }
            return value;
        } catch (BadEvent bad) {
            throw bad;
        } catch (IOException | RuntimeException e) {
            // Avro reports damaged bytes with half a dozen unchecked types.
            throw ObservationParts.unreadable("not valid Avro for its schema: "
                    + (e instanceof EOFException ? "it ends too soon" : e.getMessage()));
        }
    }

    private Payload payload(byte @Nullable [] value, byte @Nullable [] header) {
        if (value == null || value.length == 0) {
            throw ObservationParts.unreadable("the record's value is empty or null");
        }
        if (value.length > Limits.RECORD_BYTES) {
            throw new BadEvent(
                    Reason.TOO_LARGE, "the record has " + value.length + " bytes; the limit is " + Limits.RECORD_BYTES);
        }
        if (header != null) {
            return new Payload(value, 0, registered(header));
        }
        if (value.length >= SINGLE_OBJECT_HEADER && value[0] == (byte) 0xC3 && value[1] == 1) {
            Schema schema = known.find(
                    ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN).getLong(2));
            if (schema == null && own == null) {
                throw new BadEvent(Reason.UNKNOWN_SCHEMA, "single-object Avro with the fingerprint of no known schema");
            }
            return schema == null ? new Payload(value, 0, own) : new Payload(value, SINGLE_OBJECT_HEADER, schema);
        }
        if (own == null && value.length >= CONFLUENT_HEADER && value[0] == 0) {
            return new Payload(value, CONFLUENT_HEADER, registered(value));
        }
        return new Payload(value, 0, own);
    }

    private @Nullable Schema registered(byte[] reference) {
        if (registry == null) {
            throw new BadEvent(Reason.UNKNOWN_SCHEMA, "the record is framed for a schema registry, but " + noRegistry);
        }
        ByteBuffer in = ByteBuffer.wrap(reference);
        if (reference.length >= CONFLUENT_HEADER && reference[0] == 0) {
            return registry.byId(in.getInt(1));
        }
        if (reference.length == GUID_HEADER && reference[0] == 1) {
            return registry.byGuid(new UUID(in.getLong(1), in.getLong(1 + Long.BYTES)));
        }
        throw ObservationParts.unreadable("the header " + SCHEMA_HEADER + " holds neither a schema id nor a GUID");
    }

    /** A record's key as text, or null if it has none. */
    public static @Nullable String key(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length == 0) {
            return null;
        }
        if (bytes.length > Limits.KEY_BYTES) {
            throw new BadEvent(
                    Reason.TOO_LARGE, "the key has " + bytes.length + " bytes; the limit is " + Limits.KEY_BYTES);
        }
        String key = new String(bytes, UTF_8);
        if (key.indexOf('\uFFFD') >= 0 && !Arrays.equals(bytes, key.getBytes(UTF_8))) {
            throw ObservationParts.unreadable("the key is not UTF-8 text");
        }
        return key;
    }
}
