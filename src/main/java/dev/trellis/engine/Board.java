package dev.trellis.engine;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.Stored;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every partition has published of one lineage, as far as this process has read, and the model that this
 * process's partitions of it share. Its lock guards that model too.
 */
public final class Board {
    /** Which shard, and whose. */
    record Place(int partition, long shard) {}

    /** A model that is made of every partition's shards. */
    interface Pool {
        /** One of another process's partitions has replaced a shard. */
        void replace(Place place, Stored.@Nullable Payload before, Stored.@Nullable Payload after);
    }

    private final Map<Place, byte[]> shards = new HashMap<>();
    private final Map<String, Pool> pools = new HashMap<>();
    private volatile long changes;

    /** Takes a published shard, or null for one that was removed. Bytes that Trellis did not write are passed over. */
    public synchronized void post(int partition, long shard, byte @Nullable [] bytes) {
        if (bytes != null && Stored.open(bytes) == null) {
            return;
        }
        Place place = new Place(partition, shard);
        byte[] before = bytes == null ? shards.remove(place) : shards.put(place, bytes);
        pools.values().forEach(pool -> pool.replace(place, Stored.open(before), Stored.open(bytes)));
        changes = changes + 1;
    }

    /** A number that is another after every post. */
    long changes() {
        return changes;
    }

    synchronized void forEach(BiConsumer<Place, Stored.Payload> action) {
        shards.forEach((place, bytes) -> action.accept(place, requireNonNull(Stored.open(bytes))));
    }

    /** The pool of one version of the model. Two are in use while partitions move from one version to the next. */
    synchronized <P extends Pool> P pool(String version, Class<P> type, Supplier<P> create) {
        return type.cast(pools.computeIfAbsent(version, unknown -> create.get()));
    }

    synchronized void release(String version) {
        pools.remove(version);
    }
}
