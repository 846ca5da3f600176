package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.engine.event.Origin;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where something is in a user's record: a path into its value, or a part of the record itself.
 *
 * @param pointer the path, or null for $key, $timestamp, $offset and $header.NAME
 */
public record RecordPath(String text, @Nullable JsonPointer pointer) {
    private static final String HEADER = "$header.";

    /** A Kafka record, apart from its value. */
    public interface Envelope {
        byte @Nullable [] key();

        byte @Nullable [] header(String name);

        Origin origin();
    }

    /** Reads {@code a.b[0]}, or a JSON pointer where names have dots in them. */
    static RecordPath of(String text, Node node) {
        if (!text.startsWith("$")) {
            String slashed = "/"
                    + text.replace("~", "~0")
                            .replace("/", "~1")
                            .replaceAll("\\[(\\d+)]", ".$1")
                            .replace('.', '/');
            return new RecordPath(text, JsonPointer.compile(text.startsWith("/") ? text : slashed));
        }
        if (!Set.of("$key", "$timestamp", "$offset").contains(text) && !text.startsWith(HEADER)) {
            throw node.fault(
                    Text.quote(text)
                            + " is none of $key, $timestamp, $offset and $header.NAME; a path into the value looks like a.b[0]");
        }
        return new RecordPath(text, null);
    }

    /** Whether the record has this place at all, even if with null in it. */
    boolean isIn(JsonNode value) {
        return pointer == null || !value.at(pointer).isMissingNode();
    }

    @Nullable
    Object find(Envelope record, JsonNode value) {
        if (pointer != null) {
            return ValueReader.cell(value.at(pointer));
        }
        Origin origin = record.origin();
        return switch (text) {
            case "$key" -> ValueReader.key(record.key());
            case "$timestamp" -> Instant.ofEpochMilli(origin.timestamp());
            case "$offset" -> origin.partition() + "-" + origin.offset();
            default -> {
                byte[] header = record.header(text.substring(HEADER.length()));
                yield header == null ? null : new String(header, UTF_8);
            }
        };
    }
}
