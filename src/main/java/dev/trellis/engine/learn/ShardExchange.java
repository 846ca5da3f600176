package dev.trellis.engine.learn;

import org.jspecify.annotations.Nullable;

/** The port to what all partitions learn together. Each publishes its own counts, in shards, and never another's. */
public interface ShardExchange {
    /** For a run outside the service: it reads the given shards, and publishes none. */
    static ShardExchange reading(PublishedShards published) {
        return new ShardExchange() {
            @Override
            public boolean shared() {
                return false;
            }

            @Override
            public int partition() {
                return -1;
            }

            @Override
            public void publish(String lineage, long shard, byte @Nullable [] bytes) {}

            @Override
            public PublishedShards published(String lineage) {
                return published;
            }
        };
    }

    /** Whether anyone reads what is published. */
    default boolean shared() {
        return true;
    }

    int partition();

    /** Publishes one of this partition's shards, together with the state changes made so far. Null removes it. */
    void publish(String lineage, long shard, byte @Nullable [] bytes);

    /** This process's view of every partition's shards. */
    PublishedShards published(String lineage);
}
