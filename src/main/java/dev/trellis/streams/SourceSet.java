package dev.trellis.streams;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import dev.trellis.wire.Source;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;

/**
 * The sources that all instances of a service read. Instances whose topologies differ cannot share tasks, so the one that
 * started last publishes its sources, and the others take them up.
 *
 * @param definitions each source as JSON
 */
record SourceSet(List<String> definitions) {
    static final String KEY = "sources";
    static final SourceSet NONE = new SourceSet(List.of());

    static SourceSet of(List<Source> sources) {
        return new SourceSet(sources.stream().map(Source::definition).toList());
    }

    List<Source> sources() {
        return definitions.stream().map(Source::parse).toList();
    }

    List<String> topics() {
        return sources().stream().map(Source::topic).distinct().toList();
    }

    /** A short name for this set. */
    String hash() {
        return UUID.nameUUIDFromBytes(toBytes()).toString().substring(0, 8);
    }

    byte[] toBytes() {
        return Stored.seal(new Packer().putTexts(definitions));
    }

    static SourceSet read(ByteBuffer in) {
        return new SourceSet(Packer.texts(in));
    }
}
