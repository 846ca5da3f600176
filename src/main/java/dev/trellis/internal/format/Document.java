package dev.trellis.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The content of a model file, in the order in which it is written. Values are texts, numbers, arrays, lists and maps. */
public final class Document {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    private final Map<String, Object> entries = new LinkedHashMap<>();

    /** Adds an entry, unless the value is null. */
    public Document with(String key, @Nullable Object value) {
        if (value != null) {
            entries.put(key, value);
        }
        return this;
    }

    /** Adds an entry, unless the value is the one that a reader would assume. */
    public Document unless(Object usual, String key, @Nullable Object value) {
        return usual.equals(value) ? this : with(key, value);
    }

    public Document without(String key) {
        entries.remove(key);
        return this;
    }

    public Document withAll(Document other) {
        entries.putAll(other.entries);
        return this;
    }

    /** The first 48 bits of the SHA-256 of the compact JSON. */
    public String hash() {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            writeJson(new DigestOutputStream(OutputStream.nullOutputStream(), digest), false);
            return HexFormat.of().formatHex(digest.digest(), 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The sum of so much for each number and so much for each text. */
    public long weigh(long number, long text) {
        return weigh(this, number, text);
    }

    private static long weigh(Object value, long number, long text) {
        if (value instanceof double[] row) {
            return number * row.length;
        }
        Object shaped = shape(value);
        Object items = shaped instanceof Map<?, ?> map ? map.values() : shaped;
        return items instanceof Collection<?> all
                ? all.stream().mapToLong(item -> weigh(item, number, text)).sum()
                : shaped instanceof String ? text : number;
    }

    public byte[] toJson(boolean pretty) {
        return collect(out -> writeJson(out, pretty));
    }

    public byte[] toYaml() {
        return collect(this::writeYaml);
    }

    // In small blocks, because an array that doubles would take three times the text's size.
    private static byte[] collect(Consumer<OutputStream> writer) {
        ByteArrayBuilder bytes = new ByteArrayBuilder();
        writer.accept(bytes);
        return bytes.toByteArray();
    }

    /** Writes YAML without holding it in memory, and leaves the stream open. */
    public void writeYaml(OutputStream bytes) {
        YamlWriter.write(this, bytes);
    }

    /** Writes JSON without holding it in memory, and leaves the stream open. */
    public void writeJson(OutputStream bytes, boolean pretty) {
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            if (pretty) {
                out.useDefaultPrettyPrinter();
            }
            write(this, out);
            out.writeRaw(pretty ? "\n" : "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    // By hand, because starting Jackson's object mapper would double the run time of a small command.
    private static void write(Object value, JsonGenerator out) throws IOException {
        Object shaped = shape(value);
        if (shaped instanceof Map<?, ?> map) {
            out.writeStartObject();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                out.writeFieldName(entry.getKey().toString());
                write(entry.getValue(), out);
            }
            out.writeEndObject();
        } else if (shaped instanceof Collection<?> items) {
            out.writeStartArray();
            for (Object item : items) {
                write(item, out);
            }
            out.writeEndArray();
        } else {
            out.writeObject(shaped);
        }
    }

    /** A value as a map, a collection or a scalar. Whole numbers lose their ".0". */
    static Object shape(Object value) {
        if (value instanceof Document document) {
            return document.entries;
        }
        if (value instanceof Double number && number == Math.rint(number) && Math.abs(number) < 1e15) {
            return number.longValue();
        }
        return value instanceof double[] row
                ? DoubleArrayList.wrap(row)
                : value instanceof Object[] rows ? Arrays.asList(rows) : value;
    }

    /** Its entries, in order. */
    public Map<String, Object> entries() {
        return Collections.unmodifiableMap(entries);
    }
}
