package dev.trellis.service;

import dev.trellis.event.UserError;

/** Fails an instance that would otherwise hang looking alive. It is given the instance's status every few seconds. */
final class Watchdog {
    /** Twice Kafka's default for the time between polls, which is also the longest that a rebalance waits. */
    private static final int STUCK_SECONDS = 600;

    private long movedAt;
    private long excusedAt;
    private double restored;

    /**
     * What an instance is doing.
     *
     * @param running whether it has its partitions and is processing them
     * @param excused whether it waits for Kafka or the registry to answer, which a restart would not hasten
     * @param restored the changelog records restored so far
     */
    record Signs(boolean running, boolean excused, double secondsSincePoll, double restored) {}

    /** Takes the current time, in seconds from any origin. */
    Watchdog(long now) {
        movedAt = now;
        excusedAt = now;
    }

    /** Throws {@link UserError} if the instance is stuck. */
    void check(long now, Signs signs) {
        if (signs.running || signs.excused || signs.restored != restored) {
            movedAt = now;
            restored = signs.restored;
        }
        excusedAt = signs.excused ? now : excusedAt;
        if (signs.secondsSincePoll > STUCK_SECONDS && now - excusedAt > STUCK_SECONDS) {
            throw new UserError("a stream thread has not polled for " + STUCK_SECONDS + " s");
        }
        if (now - movedAt > STUCK_SECONDS) {
            throw new UserError(
                    "it has been rebalancing or restoring for " + STUCK_SECONDS
                            + " s without progress. A transaction may be hanging on the brokers; `kafka-transactions.sh find-hanging` tells");
        }
    }
}
