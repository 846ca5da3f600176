package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.trellis.engine.event.Origin;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where something is in a user's record: a path into its value, or a part of the record itself.
 *
 * @param pointer the path, or null for $timestamp, $offset and $header.NAME. For $key it leads into the key
 */
public record RecordPath(String text, @Nullable JsonPointer pointer) {
    private static final String KEY = "$key";
    private static final String HEADER = "$header.";

    /** A Kafka record, apart from its value. */
    public interface Envelope {
        byte @Nullable [] key();

        byte @Nullable [] header(String name);

        Origin origin();
    }

    /** Reads {@code a.b[0]}, or a JSON pointer where names have dots in them. */
    static RecordPath of(String text, Node node) {
        if (!text.startsWith("/") && text.matches(".*\\[\\*?].*")) {
            throw node.fault(Text.quote(text)
                    + " names every item of an array, but a record is one event; name one item, as in a.b[0]");
        }
        if (text.equals(KEY)) {
            return new RecordPath(text, JsonPointer.empty());
        }
        if (text.startsWith(KEY + ".")) {
            return new RecordPath(text, pointer(text.substring(KEY.length() + 1)));
        }
        if (!text.startsWith("$")) {
            return new RecordPath(text, text.startsWith("/") ? JsonPointer.compile(text) : pointer(text));
        }
        if (!Set.of("$timestamp", "$offset").contains(text) && !text.startsWith(HEADER)) {
            throw node.fault(
                    Text.quote(text)
                            + " is none of $key, $key.PATH, $timestamp, $offset and $header.NAME; a path into the value looks like a.b[0]");
        }
        return new RecordPath(text, null);
    }

    private static JsonPointer pointer(String path) {
        return JsonPointer.compile("/"
                + path.replace("~", "~0")
                        .replace("/", "~1")
                        .replaceAll("\\[(\\d+)]", ".$1")
                        .replace('.', '/'));
    }

    boolean isInKey() {
        return text.startsWith(KEY);
    }

    /** What is at this place of a value; a missing node if the place is elsewhere. */
    JsonNode in(JsonNode value) {
        return pointer == null || isInKey() ? MissingNode.getInstance() : value.at(pointer);
    }

    /** Whether the record has this place at all, even if with null in it. */
    boolean isIn(JsonNode value) {
        return pointer == null || isInKey() || !value.at(pointer).isMissingNode();
    }

    @Nullable
    Object find(Envelope record, JsonNode value, KeyReader keys) {
        if (pointer != null) {
            return isInKey() ? keys.find(record, pointer) : ValueReader.cell(value.at(pointer));
        }
        Origin origin = record.origin();
        return switch (text) {
            case "$timestamp" -> Instant.ofEpochMilli(origin.timestamp());
            case "$offset" -> origin.partition() + "-" + origin.offset();
            default -> {
                byte[] header = record.header(text.substring(HEADER.length()));
                yield header == null ? null : new String(header, UTF_8);
            }
        };
    }
}
