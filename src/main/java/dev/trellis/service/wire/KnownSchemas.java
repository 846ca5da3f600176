package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/**
 * The schemas that single-object Avro can name by fingerprint. Every schema that Trellis has ever written is a line of
 * {@code known-schemas.jsonl}, so a changed schema gets a new line there and old records stay readable.
 */
public final class KnownSchemas {
    /** Trellis's own schemas, past and present. */
    public static final KnownSchemas OWN = new KnownSchemas(new Long2ObjectOpenHashMap<>()).with(listed());

    private final Long2ObjectMap<Schema> byFingerprint;

    private KnownSchemas(Long2ObjectMap<Schema> byFingerprint) {
        this.byFingerprint = byFingerprint;
    }

    private static List<Schema> listed() {
        try (InputStream in = requireNonNull(KnownSchemas.class.getResourceAsStream("known-schemas.jsonl"))) {
            Stream<String> lines = new String(in.readAllBytes(), UTF_8).lines();
            return lines.map(line -> new Schema.Parser().parse(line)).toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** These schemas and some more. */
    public KnownSchemas with(List<Schema> more) {
        Long2ObjectMap<Schema> all = new Long2ObjectOpenHashMap<>(byFingerprint);
        more.forEach(schema -> all.put(SchemaNormalization.parsingFingerprint64(schema), schema));
        return new KnownSchemas(all);
    }

    @Nullable
    Schema find(long fingerprint) {
        return byFingerprint.get(fingerprint);
    }
}
