package dev.trellis.service.wire;

import dev.trellis.event.Distribution;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one value after another, field by field in its schema's order, so that each layout is spelled out once for
 * both formats. Generated classes would build an object graph for every result first.
 */
interface ValueWriter {
    static ValueWriter of(Format format, Framing framing) {
        return format == Format.JSON ? new JsonValueWriter() : new AvroValueWriter(framing);
    }

    void begin(Channel channel) throws IOException;

    byte[] end() throws IOException;

    /** Begins a field of the record. */
    ValueWriter field(String name) throws IOException;

    /** Begins a value that may be null, and returns whether the value itself is to follow. */
    boolean present(boolean present) throws IOException;

    void text(String value) throws IOException;

    void integer(long value) throws IOException;

    void number(double value) throws IOException;

    void flag(boolean value) throws IOException;

    void bytes(byte[] value, int length) throws IOException;

    /** A field of an event, of whatever type. */
    void cell(@Nullable Object value) throws IOException;

    /** Begins a record inside the record. Avro marks neither its start nor its end. */
    default void beginRecord() throws IOException {}

    default void endRecord() throws IOException {}

    void beginList(int size) throws IOException;

    void endList() throws IOException;

    void beginMap(int size) throws IOException;

    ValueWriter key(String key) throws IOException;

    void endMap() throws IOException;

    default void optionalText(@Nullable String value) throws IOException {
        if (present(value != null) && value != null) {
            text(value);
        }
    }

    default <T> void optional(@Nullable T value, Part<T> part) throws IOException {
        if (present(value != null) && value != null) {
            part.write(value);
        }
    }

    default <T> void list(List<T> items, Part<T> part) throws IOException {
        beginList(items.size());
        for (T item : items) {
            part.write(item);
        }
        endList();
    }

    default <T> void map(Map<String, T> entries, Part<T> part) throws IOException {
        beginMap(entries.size());
        for (Map.Entry<String, T> entry : entries.entrySet()) {
            key(entry.getKey());
            part.write(entry.getValue());
        }
        endMap();
    }

    default void numbers(Distribution distribution) throws IOException {
        double[] values = distribution.values();
        beginMap(values.length);
        for (int i = 0; i < values.length; i++) {
            key(distribution.names().get(i)).number(values[i]);
        }
        endMap();
    }

    /** Writes a value of some type. */
    interface Part<T> {
        void write(T value) throws IOException;
    }
}
