package dev.trellis.service.models;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.service.wire.Source;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/**
 * The sources that all instances of a service read. Instances whose topologies differ cannot share tasks, so the one that
 * started last publishes its sources, and the others switch to them.
 *
 * @param definitions each source as JSON
 */
public record SourceSet(List<String> definitions) {
    static final String KEY = "sources";
    static final SourceSet NONE = new SourceSet(List.of());

    public static SourceSet of(List<Source> sources) {
        return new SourceSet(sources.stream().map(Source::definition).toList());
    }

    public List<Source> sources() {
        return definitions.stream().map(Source::parse).toList();
    }

    public List<String> topics() {
        return sources().stream().map(Source::topic).distinct().toList();
    }

    /** A short name for this set. */
    public String hash() {
        return UUID.nameUUIDFromBytes(toBytes()).toString().substring(0, 8);
    }

    byte[] toBytes() {
        return StoredValue.seal(new Packer().putTexts(definitions));
    }

    static SourceSet read(ByteBuffer in) {
        return new SourceSet(Packer.texts(in));
    }
}
