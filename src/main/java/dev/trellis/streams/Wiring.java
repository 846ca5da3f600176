package dev.trellis.streams;

import dev.trellis.engine.Board;
import dev.trellis.wire.Format;
import dev.trellis.wire.Framing;
import dev.trellis.wire.SchemaRegistry;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * What the topology's processors share.
 *
 * @param drainedUntil a moment before which all input has been handled
 * @param cacheBytes the heap that each partition may use for state objects
 */
public record Wiring(
        Topics topics,
        int partitions,
        Models models,
        @Nullable String defaultModel,
        Function<String, Board> boards,
        LongSupplier drainedUntil,
        Format format,
        Framing framing,
        @Nullable SchemaRegistry registry,

        Meters meters,
        OpenPartitions open,
        long cacheBytes) {
    /** The partition that Java's producer would choose for a key. */
    public static int home(byte[] key, int partitions) {
        return Utils.toPositive(Utils.murmur2(key)) % partitions;
    }
}
