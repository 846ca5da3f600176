package dev.trellis.service.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.LongNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.internal.Limits;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;

/**
 * Reads Avro of any schema as plain JSON. Avro's generic reader allocates whatever length a record claims and follows a
 * recursive schema to any depth; this one spends no more than the record's own size.
 */
final class AvroTree {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

    private final BinaryDecoder in;
    private long budget;

    /** Milliseconds that the schema says are a time. */
    static final class Time extends LongNode {
        private static final long serialVersionUID = 1;

        /** Whether it is a clock's reading in no particular zone. */
        final boolean local;

        Time(long millis, boolean local) {
            super(millis);
            this.local = local;
        }
    }

    private AvroTree(BinaryDecoder in, int bytes) {
        this.in = in;
        budget = 4L * bytes + Limits.FIELDS;
    }

    static JsonNode read(Schema schema, BinaryDecoder in, int bytes) throws IOException {
        return new AvroTree(in, bytes).value(schema, 0);
    }

    private JsonNode value(Schema schema, int depth) throws IOException {
        if (depth > 2 * Limits.NESTING || --budget < 0) {
            throw new IOException("it is nested too deeply, or claims more values than it has bytes for");
        }
        return switch (schema.getType()) {
            case RECORD -> record(schema, depth);
            case MAP -> map(schema, depth);
            case ARRAY -> array(schema, depth);
            case UNION -> value(schema.getTypes().get(in.readIndex()), depth + 1);
            case ENUM -> NODES.textNode(schema.getEnumSymbols().get(in.readEnum()));
            case STRING -> NODES.textNode(AvroBytes.readText(in));
            case BYTES -> bytes(schema, AvroBytes.read(in));
            case FIXED -> fixed(schema);
            case INT, LONG -> whole(schema, in.readLong());
            // By way of its text, so that the float 0.1 is the number 0.1.
            case FLOAT -> NODES.numberNode(Double.parseDouble(Float.toString(in.readFloat())));
            case DOUBLE -> NODES.numberNode(in.readDouble());
            case BOOLEAN -> NODES.booleanNode(in.readBoolean());
            case NULL -> NODES.nullNode();
        };
    }

    private JsonNode record(Schema schema, int depth) throws IOException {
        ObjectNode node = NODES.objectNode();
        for (Schema.Field field : schema.getFields()) {
            node.set(field.name(), value(field.schema(), depth + 1));
        }
        return node;
    }

    private JsonNode map(Schema schema, int depth) throws IOException {
        ObjectNode node = NODES.objectNode();
        for (long left = in.readMapStart(); left > 0; left = left == 1 ? in.mapNext() : left - 1) {
            node.set(AvroBytes.readText(in), value(schema.getValueType(), depth + 1));
        }
        return node;
    }

    private JsonNode array(Schema schema, int depth) throws IOException {
        ArrayNode node = NODES.arrayNode();
        for (long left = in.readArrayStart(); left > 0; left = left == 1 ? in.arrayNext() : left - 1) {
            node.add(value(schema.getElementType(), depth + 1));
        }
        return node;
    }

    private JsonNode fixed(Schema schema) throws IOException {
        if (schema.getFixedSize() > budget) {
            throw new EOFException();
        }
        byte[] bytes = new byte[schema.getFixedSize()];
        in.readFixed(bytes);
        return bytes(schema, bytes);
    }

    private static JsonNode bytes(Schema schema, byte[] bytes) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal && bytes.length <= Limits.NAME_LENGTH) {
            // A whole number may be an id, which must keep all its digits.
            return decimal.getScale() == 0
                    ? NODES.numberNode(new BigInteger(bytes))
                    : NODES.numberNode(new BigDecimal(new BigInteger(bytes), decimal.getScale()).doubleValue());
        }
        ByteBuffer in = ByteBuffer.wrap(bytes);
        return NODES.textNode(
                logicalType(schema).equals("uuid") && bytes.length == 2 * Long.BYTES
                        ? new UUID(in.getLong(), in.getLong()).toString()
                        : Base64.getEncoder().encodeToString(bytes));
    }

    private static String logicalType(Schema schema) {
        return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
    }

    private static JsonNode whole(Schema schema, long value) {
        String type = logicalType(schema);
        boolean local = type.startsWith("local-");
        return switch (type) {
            case "timestamp-millis", "local-timestamp-millis" -> new Time(value, local);
            case "timestamp-micros", "local-timestamp-micros" -> new Time(Math.floorDiv(value, 1000), local);
            case "timestamp-nanos", "local-timestamp-nanos" -> new Time(Math.floorDiv(value, 1_000_000), local);
            case "date" -> new Time(TimeUnit.DAYS.toMillis(value), true);
            default -> NODES.numberNode(value);
        };
    }
}
