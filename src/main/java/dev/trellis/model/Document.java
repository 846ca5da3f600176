package dev.trellis.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;

/** The content of a model file, in the order in which it is written. Values are texts, numbers, arrays, lists and maps. */
public final class Document {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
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
    Document unless(Object usual, String key, @Nullable Object value) {
        return usual.equals(value) ? this : with(key, value);
    }

    Document withAll(Document other) {
        entries.putAll(other.entries);
        return this;
    }

    /** The first 48 bits of the SHA-256 of the compact JSON. */
    String hash() {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(toJson(false)), 0, 6);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    public byte[] toJson(boolean pretty) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator out = JSON.createGenerator(bytes)) {
            if (pretty) {
                out.useDefaultPrettyPrinter();
            }
            write(this, out);
            out.writeRaw(pretty ? "\n" : "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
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

    public byte[] toYaml() {
        return new Dump(DumpSettings.builder()
                        .setWidth(120)
                        .setIndicatorIndent(2)
                        .setIndentWithIndicator(true)
                        .build())
                .dumpToString(plain(this))
                .getBytes(UTF_8);
    }

    private static Object plain(Object value) {
        Object shaped = shape(value);
        if (shaped instanceof Map<?, ?> map) {
            Map<Object, Object> copy = new LinkedHashMap<>();
            map.forEach((key, item) -> copy.put(key, plain(item)));
            return copy;
        }
        return shaped instanceof Collection<?> items
                ? new ArrayList<>(items.stream().map(Document::plain).toList())
                : shaped;
    }

    /** A value as a map, a collection or a scalar. Whole numbers lose their ".0". */
    private static Object shape(Object value) {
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
}
