package dev.trellis.kafka;

import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.learn.ShardExchange;
import org.jspecify.annotations.Nullable;

/**
 * Learning that is kept in one task's store and exchanged with no other task. Sharing among the tasks of one process
 * would make results depend on where tasks happen to run.
 */
final class LocalLearning implements ShardExchange {
    private final int partition;
    private final PublishedShards none = new PublishedShards();

    LocalLearning(int partition) {
        this.partition = partition;
    }

    @Override
    public int partition() {
        return partition;
    }

    @Override
    public void publish(String lineage, long shard, byte @Nullable [] bytes) {
        // The engine has already put the shard in the task's store, and no other task reads it.
    }

    @Override
    public PublishedShards published(String lineage) {
        return none;
    }
}
