package dev.trellis.event;

import org.jspecify.annotations.Nullable;

/**
 * One row of input.
 *
 * @param time epoch milliseconds, or {@link #NO_TIME}
 */
public record Event(long time, @Nullable String id, @Nullable String label, Values values) {
    public static final long NO_TIME = Long.MIN_VALUE;

    /** Times beyond this, about the year 10,000 either way, are micro- or nanoseconds by mistake. */
    public static final long LAST_TIME = 253_402_300_799_999L;

    public boolean timed() {
        return time != NO_TIME;
    }

    public long timeOr(long fallback) {
        return timed() ? time : fallback;
    }
}
