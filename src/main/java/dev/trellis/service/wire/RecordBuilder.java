package dev.trellis.service.wire;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.event.BadEvent;
import dev.trellis.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * Fills a generated result class from plain JSON, field by name. As in Avro's schema resolution, a field that the class
 * lacks is skipped and one that the JSON lacks takes its default. Unlike Avro's reader it loads no class by name, and
 * all text is a {@code String}, so maps can be looked up with one.
 */
final class RecordBuilder {
    /** JSON has no such numbers, so they are written as text. */
    private static final Set<String> NOT_FINITE = Set.of("Infinity", "-Infinity", "NaN");

    private RecordBuilder() {}

    static void fill(IndexedRecord record, JsonNode tree) {
        for (Schema.Field field : record.getSchema().getFields()) {
            JsonNode node = tree.path(field.name());
            record.put(
                    field.pos(),
                    node.isMissingNode() && field.hasDefaultValue()
                            ? defaultOf(field)
                            : value(field.name(), field.schema(), node));
        }
    }

    private static @Nullable Object defaultOf(Schema.Field field) {
        GenericData data = GenericData.get();
        return data.deepCopy(field.schema(), data.getDefaultValue(field));
    }

    private static @Nullable Object value(String field, Schema schema, JsonNode node) {
        if (schema.isUnion()) {
            return node.isNull() ? null : value(field, RecordWriter.whenPresent(schema), node);
        }
        if (!fits(schema, node)) {
            throw mismatch(field, schema, node);
        }
        return switch (schema.getType()) {
            case INT -> node.intValue();
            case LONG -> node.longValue();
            case DOUBLE -> node.isNumber() ? node.doubleValue() : Double.parseDouble(node.asText());
            case BOOLEAN -> node.booleanValue();
            case BYTES -> bytes(field, schema, node);
            case ARRAY -> list(field, schema.getElementType(), node);
            case MAP -> map(field, schema.getValueType(), node);
            default -> node.asText();
        };
    }

    private static boolean fits(Schema schema, JsonNode node) {
        return switch (schema.getType()) {
            case STRING, BYTES -> node.isTextual();
            case INT -> node.isIntegralNumber() && node.canConvertToInt();
            case LONG -> node.isIntegralNumber() && node.canConvertToLong();
            case DOUBLE -> node.isNumber() || NOT_FINITE.contains(node.asText());
            case BOOLEAN -> node.isBoolean();
            case ARRAY -> node.isArray();
            case MAP -> node.isObject();
            default -> throw new IllegalArgumentException("no result has a field of type " + schema);
        };
    }

    private static ByteBuffer bytes(String field, Schema schema, JsonNode node) {
        try {
            return ByteBuffer.wrap(Base64.getDecoder().decode(node.asText()));
        } catch (IllegalArgumentException notBase64) {
            throw mismatch(field, schema, node);
        }
    }

    private static List<@Nullable Object> list(String field, Schema items, JsonNode node) {
        List<@Nullable Object> list = new ArrayList<>(node.size());
        node.forEach(item -> list.add(value(field, items, item)));
        return list;
    }

    private static Map<String, @Nullable Object> map(String field, Schema values, JsonNode node) {
        Map<String, @Nullable Object> map = new LinkedHashMap<>();
        node.properties().forEach(entry -> map.put(entry.getKey(), value(field, values, entry.getValue())));
        return map;
    }

    private static BadEvent mismatch(String field, Schema schema, JsonNode node) {
        return ObservationParts.unreadable("the field " + field + " must be of type " + schema.getName() + ", but is "
                + (node.isMissingNode() ? "missing" : Text.excerpt(node.toString(), 60)));
    }
}
