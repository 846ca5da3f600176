package dev.trellis.engine.learn;

import static java.util.Objects.requireNonNull;

import dev.trellis.internal.codec.StoredValue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every partition has published of one lineage, as far as this process has read, and the model that this
 * process's partitions of it share. Its lock guards that model too.
 */
public final class PublishedShards {
    /** A shard's number, and the partition that wrote it. */
    public record ShardId(int partition, long shard) {}

    /** A model that is made of every partition's shards. */
    public interface Pool {
        /** One of another process's partitions has replaced a shard. */
        void replace(ShardId id, StoredValue.@Nullable Payload before, StoredValue.@Nullable Payload after);
    }

    private final Map<ShardId, byte[]> shards = new HashMap<>();
    private final Map<String, Pool> pools = new HashMap<>();
    private volatile long changes;

    /** Takes a published shard, or null for one that was removed. Bytes that Trellis did not write are passed over. */
    public synchronized void post(int partition, long shard, byte @Nullable [] bytes) {
        if (bytes != null && StoredValue.open(bytes) == null) {
            return;
        }
        ShardId id = new ShardId(partition, shard);
        byte[] before = bytes == null ? shards.remove(id) : shards.put(id, bytes);
        pools.values().forEach(pool -> pool.replace(id, StoredValue.open(before), StoredValue.open(bytes)));
        changes = changes + 1;
    }

    /** A counter of posts, by which a reader sees that something has changed. */
    public long changes() {
        return changes;
    }

    public synchronized void forEach(BiConsumer<ShardId, StoredValue.Payload> action) {
        shards.forEach((id, bytes) -> action.accept(id, requireNonNull(StoredValue.open(bytes))));
    }

    /** The pool of one version of the model. Two are in use while partitions move from one version to the next. */
    public synchronized <P extends Pool> P pool(String version, Class<P> type, Supplier<P> create) {
        return type.cast(pools.computeIfAbsent(version, unknown -> create.get()));
    }

    public synchronized void release(String version) {
        pools.remove(version);
    }
}
