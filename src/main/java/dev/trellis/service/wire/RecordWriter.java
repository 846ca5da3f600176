package dev.trellis.service.wire;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/** Writes an object of a generated result class as the same bytes that {@link ResultWriter} gives for that result. */
public final class RecordWriter {
    private final ValueWriter out;

    private RecordWriter(ValueWriter out) {
        this.out = out;
    }

    public static byte[] write(IndexedRecord record, Channel channel, Format format, Framing framing) {
        ValueWriter out = ValueWriter.of(format, framing);
        RecordWriter writer = new RecordWriter(out);
        try {
            out.begin(channel);
            for (Schema.Field field : channel.schema().getFields()) {
                out.field(field.name());
                writer.value(field.name(), field.schema(), record.get(field.pos()));
            }
            return out.end();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The type of an optional value. Every union in a result's schema is of null and one other type. */
    static Schema whenPresent(Schema union) {
        return union.getTypes().get(1);
    }

    private void value(String field, Schema schema, @Nullable Object value) throws IOException {
        if (schema.isUnion()) {
            out.optional(value, present -> value(field, whenPresent(schema), present));
            return;
        }
        if (value == null) {
            throw ObservationParts.unreadable("the field " + field + " may not be null");
        }
        switch (schema.getType()) {
            case STRING -> out.text(value.toString());
            case INT, LONG -> out.integer(((Number) value).longValue());
            case DOUBLE -> out.number((Double) value);
            case BOOLEAN -> out.flag((Boolean) value);
            case BYTES -> bytes((ByteBuffer) value);
            case ARRAY -> out.list((List<?>) value, item -> value(field, schema.getElementType(), item));
            case MAP -> map(field, schema.getValueType(), (Map<?, ?>) value);
            default -> throw new IllegalArgumentException("no result has a field of type " + schema);
        }
    }

    private void bytes(ByteBuffer value) throws IOException {
        byte[] bytes = new byte[value.remaining()];
        value.duplicate().get(bytes);
        out.bytes(bytes, bytes.length);
    }

    private void map(String field, Schema values, Map<?, ?> entries) throws IOException {
        out.beginMap(entries.size());
        for (Map.Entry<?, ?> entry : entries.entrySet()) {
            out.key(entry.getKey().toString());
            value(field, values, entry.getValue());
        }
        out.endMap();
    }
}
