package dev.trellis.event;

import org.jspecify.annotations.Nullable;

/**
 * One row of input.
 *
 * @param time epoch milliseconds, or {@link #NO_TIME}
 * @param fault why this row of a batch could not be read, so that the other rows can still count
 */
public record Event(
        long time,
        @Nullable String id,
        @Nullable String label,
        Values values,
        @Nullable BadEvent fault) {
    public static final long NO_TIME = Long.MIN_VALUE;

    /** Times beyond this, about the year 10,000 either way, are micro- or nanoseconds by mistake. */
    public static final long LAST_TIME = 253_402_300_799_999L;

    public Event(long time, @Nullable String id, @Nullable String label, Values values) {
        this(time, id, label, values, null);
    }

    public static Event faulty(BadEvent fault, Values values) {
        return new Event(NO_TIME, null, null, values, fault);
    }

    public Event withLabel(@Nullable String other) {
        return new Event(time, id, other, values, fault);
    }

    public boolean timed() {
        return time != NO_TIME;
    }

    public long timeOr(long fallback) {
        return timed() ? time : fallback;
    }
}
