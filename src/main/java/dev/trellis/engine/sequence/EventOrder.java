package dev.trellis.engine.sequence;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.field.Field;
import dev.trellis.model.HmmDefinition;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The order stage: holds a key's events for the model's grace period, and releases them in order of event time. The
 * {@code due} methods return an event time: every held event up to that time may be released.
 */
final class EventOrder {
    /** The event time that releases every held event. */
    static final long ALL = Long.MAX_VALUE;

    /** The largest record whose bytes are held with its event, to be quoted if the event is rejected on release. */
    private static final int MAX_HELD_RECORD_BYTES = 16_384;

    /** A record may reach its broker this many milliseconds after one that has a later timestamp. */
    private static final long MAX_IN_FLIGHT = 2000;

    // So many late events in a row, over so many milliseconds of record timestamps, mean that the key's clock has
    // changed.
    private static final int LATE_EVENTS_OF_A_NEW_CLOCK = 3;
    private static final long LATE_SPAN_OF_A_NEW_CLOCK = 60_000;

    private final List<String> fields;
    private final long grace;
    private final long inFlight;
    private final long maxFuture;

    /** A key's held events may all be released at once, so there may be no more of them than a batch has rows. */
    private final int maxHeld;

    EventOrder(HmmDefinition definition) {
        fields = Field.names(definition.fields());
        grace = definition.settings().grace().toMillis();
        inFlight = Math.min(grace, MAX_IN_FLIGHT);
        maxFuture = definition.settings().maxFuture().toMillis();
        maxHeld = definition.mostRows();
    }

    /** Throws {@link BadEvent} if an event is too far in the future, or too late to be put in order. */
    void requireInTime(KeyState keyState, Event event, Arrival arrival) {
        if (event.timed()) {
            requireNotFuture(event.time(), arrival);
            requireNotLate(keyState, event.time(), arrival);
        }
    }

    private void requireNotFuture(long time, Arrival arrival) {
        if (time - arrival.recordTimestamp() > maxFuture) {
            throw new BadEvent(
                    Reason.FUTURE,
                    "its time " + Instant.ofEpochMilli(time) + " is further ahead of "
                            + Instant.ofEpochMilli(arrival.recordTimestamp())
                            + " than the model's maxFuture allows");
        }
    }

    /** Counts an event if it is late, and returns whether the key's events have now been late for too long to be stragglers. */
    boolean showsNewClock(KeyState keyState, Event event, Arrival arrival) {
        if (!event.timed() || !isLate(keyState, event.time(), arrival)) {
            return false;
        }
        if (keyState.lateEvents == 0) {
            keyState.lateSince = arrival.recordTimestamp();
        }
        keyState.lateEvents = Math.min(keyState.lateEvents + 1, LATE_EVENTS_OF_A_NEW_CLOCK);
        return keyState.lateEvents == LATE_EVENTS_OF_A_NEW_CLOCK
                && arrival.recordTimestamp() - keyState.lateSince >= LATE_SPAN_OF_A_NEW_CLOCK;
    }

    private boolean isLate(KeyState keyState, long time, Arrival arrival) {
        // Equal timestamps count as overtaken: the records of a burst share one, so it cannot tell which came first.
        boolean overtaken = keyState.everRerouted && arrival.recordTimestamp() <= keyState.recordTimestamp;
        return time < keyState.appliedTime || (time + grace < keyState.latestTime && !overtaken);
    }

    private void requireNotLate(KeyState keyState, long time, Arrival arrival) {
        if (isLate(keyState, time, arrival)) {
            long latest = Math.max(keyState.appliedTime, keyState.latestTime);
            throw new BadEvent(
                    Reason.LATE,
                    "its time " + Instant.ofEpochMilli(time) + " is " + (latest - time)
                            + " ms behind its key's latest event, and the model's grace of " + grace
                            + " ms is over");
        }
    }

    boolean mustHold(Event event) {
        return grace != 0 && event.timed();
    }

    /** Whether a record's bytes are there, and are few enough to be held with its event. */
    static boolean canHoldBytes(Origin origin) {
        byte[] bytes = origin.bytes();
        return bytes != null && bytes.length <= MAX_HELD_RECORD_BYTES;
    }

    void hold(KeyState keyState, Event event, Origin origin, Arrival arrival) {
        keyState.held.add(event, fields, origin, arrival);
        keyState.latestTime = Math.max(keyState.latestTime, event.time());
    }

    /** Takes the earliest held event, if it is due or the key holds too much. */
    HeldEvents.@Nullable Released release(KeyState keyState, long due) {
        return keyState.held.release(due, maxHeld);
    }

    /** Due by the key's latest event time. For a rerouted key nothing is, as earlier records may be on their way. */
    long dueByEventTime(KeyState keyState) {
        return keyState.everRerouted ? Event.NO_TIME : keyState.latestTime - grace;
    }

    /** Due because a record has come whose timestamp is more than the grace period after theirs. */
    long dueByRecordTimestamp(KeyState keyState, long recordTimestamp) {
        return keyState.held.lastWrittenBefore(recordTimestamp - grace);
    }

    /** Due now that all input from before the watermark has been handled. */
    long dueByWatermark(KeyState keyState, long watermark) {
        long latestSettled = keyState.held.lastWaitingSince(watermark - inFlight);
        return Math.max(
                keyState.held.lastWaitingSince(watermark - grace),
                latestSettled == Event.NO_TIME ? Event.NO_TIME : latestSettled - grace);
    }

    /** The watermark at which a held event may next be due, or {@link Deadlines#NEVER}. */
    long nextDeadline(KeyState keyState) {
        if (keyState.held.isEmpty()) {
            return Deadlines.NEVER;
        }
        long graceEnds = keyState.held.earliestWaitStart() + grace;
        // An event that is already past its grace in event time waits only for the records that are in flight.
        boolean pastGrace = keyState.held.firstTime() + grace <= keyState.latestTime;
        return pastGrace ? Math.min(graceEnds, keyState.waitStart + inFlight) : graceEnds;
    }

    /** Records that an event was applied, so that any earlier one is late from now on. */
    void applied(KeyState keyState, Event event) {
        keyState.appliedTime = Math.max(keyState.appliedTime, event.time());
    }

    /** Lets the key's next sequence begin at any time. */
    void reset(KeyState keyState) {
        keyState.appliedTime = Event.NO_TIME;
        keyState.latestTime = Event.NO_TIME;
    }
}
