package dev.trellis.event;

import dev.trellis.internal.Internal;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.util.Map;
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

    /** The time that a map has under {@code time}, as an Instant or in epoch milliseconds. */
    @Internal
    public static long timeOf(Map<String, ? extends @Nullable Object> event) {
        Object time = event.get("time");
        if (time != null && !(time instanceof Number || time instanceof Instant)) {
            throw new BadEvent(
                    Reason.BAD_VALUE,
                    "the time " + Text.quote(time.toString()) + " is neither an Instant nor epoch milliseconds");
        }
        return time instanceof Instant instant
                ? instant.toEpochMilli()
                : time instanceof Number millis ? millis.longValue() : NO_TIME;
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
