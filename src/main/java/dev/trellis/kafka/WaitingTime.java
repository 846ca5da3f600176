package dev.trellis.kafka;

import java.time.Duration;

/**
 * Decides how much of the passing time counts as waiting for a key, in a task that cannot see its lag.
 *
 * <ul>
 *   <li>While records are recent, or none has come for a while, wall-clock time counts.
 *   <li>While old records are arriving, the task is working off a backlog. Time then counts only as far as both the wall
 *       clock and the records' timestamps advance, so neither a slow task nor a leap in timestamps shortens a wait.
 *   <li>Time in which the task's thread was held up does not count, and a backlog is expected after it.
 * </ul>
 */
final class WaitingTime {
    /** A record older than this is part of a backlog, and a backlog is over after a silence this long. */
    private static final long SETTLE_MILLIS = 10_000;

    /** Punctuations come at least every three seconds, so a longer gap than this means that the thread was held up. */
    private static final Duration STALL = Duration.ofSeconds(5);

    private long lastTick;
    private long lastTickNanos;
    private long silentSince;
    private boolean behind = true;
    private long newestTimestamp = Long.MAX_VALUE;

    /** How far timestamps have advanced without that having counted yet. */
    private long credit;

    WaitingTime(long wallTime, long nanos) {
        lastTick = wallTime;
        silentSince = wallTime;
        lastTickNanos = nanos;
    }

    /** Notes that the task has handled a record. */
    void record(long timestamp, long wallTime) {
        long capped = Math.min(timestamp, wallTime);
        behind = wallTime - capped > SETTLE_MILLIS;
        silentSince = wallTime;
        if (newestTimestamp == Long.MAX_VALUE) {
            newestTimestamp = capped;
        } else if (capped > newestTimestamp) {
            credit = Math.min(SETTLE_MILLIS, credit + capped - newestTimestamp);
            newestTimestamp = capped;
        }
    }

    /**
     * Returns how many of the milliseconds since the last call count.
     *
     * @param nanos the JVM's monotonic time. Stalls are measured with it, so that a test may move the wall clock in leaps
     */
    long tick(long wallTime, long nanos) {
        long elapsed = Math.max(0, wallTime - lastTick);
        boolean stalled = nanos - lastTickNanos > STALL.toNanos();
        lastTick = wallTime;
        lastTickNanos = nanos;
        if (stalled) {
            behind = true;
            silentSince = wallTime;
            return 0;
        }
        long counted = behind && wallTime - silentSince < SETTLE_MILLIS ? Math.min(elapsed, credit) : elapsed;
        credit = Math.max(0, credit - counted);
        return counted;
    }

    /** The most that the next tick can count of the time until now. */
    long pending(long wallTime) {
        return Math.max(0, Math.min(wallTime - lastTick, STALL.toMillis()));
    }
}
