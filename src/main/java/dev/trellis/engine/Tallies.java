package dev.trellis.engine;

import org.jspecify.annotations.Nullable;

/** The port to what all partitions learn together. Each publishes its own counts, in shards, and never another's. */
public interface Tallies {
    /** For a run that is the only partition and need not outlive its process. */
    static Tallies alone() {
        Board board = new Board();
        return new Tallies() {
            @Override
            public boolean shared() {
                return false;
            }

            @Override
            public int partition() {
                return 0;
            }

            @Override
            public void publish(String lineage, long shard, byte @Nullable [] bytes) {}

            @Override
            public Board board(String lineage) {
                return board;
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
    Board board(String lineage);
}
