package dev.trellis.service.wire;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decodes the Kafka keys of a source's records, for one thread. Every fault is a {@link BadEvent}. */
final class KeyReader {
    private static final String SCHEMA_HEADER = "__key_schema_id";
    private static final String REMEDY = "; if it is binary, give the source a keyFormat: int, long or uuid";

    private final @Nullable KeyFormat format;
    private final boolean hasRegistry;
    private final ValueReader values;

    /** How Kafka's own serializers write a key. */
    enum KeyFormat {
        STRING,
        INT,
        LONG,
        UUID
    }

    KeyReader(@Nullable KeyFormat format, @Nullable SchemaRegistry registry) {
        this.format = format;
        hasRegistry = registry != null;
        values = new ValueReader(registry, null);
    }

    /** The key, or a part of it. A record of one field stands for that field. */
    @Nullable
    Object find(RecordPath.Envelope record, JsonPointer place) {
        byte[] key = record.key();
        if (key == null || key.length == 0) {
            return null;
        }
        if (!place.matches()) {
            return ValueReader.cell(tree(key, record).at(place));
        }
        if (format == null && isFramed(key, record)) {
            JsonNode tree = tree(key, record);
            return ValueReader.cell(
                    tree.isObject() && tree.size() == 1 ? tree.elements().next() : tree);
        }
        return plain(key);
    }

    private boolean isFramed(byte[] key, RecordPath.Envelope record) {
        return hasRegistry && (record.header(SCHEMA_HEADER) != null || (key.length > 1 + Integer.BYTES && key[0] == 0));
    }

    private JsonNode tree(byte[] key, RecordPath.Envelope record) {
        try {
            return values.tree(key, record.header(SCHEMA_HEADER));
        } catch (BadEvent bad) {
            throw new BadEvent(bad.reason(), "the key cannot be read: " + bad.getMessage() + REMEDY);
        }
    }

    private Object plain(byte[] key) {
        ByteBuffer in = ByteBuffer.wrap(key);
        if (format == KeyFormat.INT) {
            return (long) sized(in, Integer.BYTES).getInt();
        }
        if (format == KeyFormat.LONG) {
            return sized(in, Long.BYTES).getLong();
        }
        // Kafka's UUIDSerializer writes text, and others write the sixteen bytes.
        return format == KeyFormat.UUID && key.length == 2 * Long.BYTES
                ? new UUID(in.getLong(), in.getLong()).toString()
                : text(key);
    }

    private static ByteBuffer sized(ByteBuffer key, int bytes) {
        if (key.remaining() != bytes) {
            throw ObservationParts.unreadable(
                    "the key has " + key.remaining() + " bytes, but the source's keyFormat needs " + bytes);
        }
        return key;
    }

    private String text(byte[] key) {
        String text;
        try {
            text = requireNonNull(ValueReader.key(key));
        } catch (BadEvent bad) {
            throw bad.reason() == Reason.UNREADABLE ? ObservationParts.unreadable(bad.getMessage() + REMEDY) : bad;
        }
        if (format != KeyFormat.STRING && text.chars().anyMatch(letter -> letter < ' ')) {
            throw ObservationParts.unreadable("the key has control characters" + REMEDY
                    + ". A key that is framed for a registry needs --schema-registry-url");
        }
        return text;
    }
}
