package dev.trellis.engine.sequence;

import dev.trellis.engine.event.KeyStatus;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.event.Event;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.anomaly.SurpriseHistory;
import org.jspecify.annotations.Nullable;

/** All that is kept for one key of an HMM. Before adding a field, read {@link ReplayCondition}. */
final class KeyState {
    /** Null while every event so far is still held. */
    @Nullable
    Decoder decoder;

    String sequence = "";
    String version = "";

    /** The most probable state, as the monitor last heard it. */
    @Nullable
    String state;

    /** The state of the last change that was published. */
    @Nullable
    String announced;

    /** The time of the event that announced it, if that is known. */
    long since = Event.NO_TIME;

    /** Null until an event has been judged. */
    @Nullable
    SurpriseHistory surprises;

    /** Whether a silent alert has been raised, and no event has come since. */
    boolean silent;

    /** When the wait for a silent alert began anew, after the service had been away. */
    long silenceRestart;

    // Where the key's status has been written.
    boolean indexed;
    boolean published;

    /** The time of the last event applied, whether its own or its record's. */
    long time;

    /** The greatest event time that has been applied. Record timestamps do not count. */
    long appliedTime = Event.NO_TIME;

    /** The greatest event time that has been held. */
    long latestTime = Event.NO_TIME;

    // When the last record came, as in Arrival.
    long recordTimestamp;
    long waitStart;

    /** The deadline that is set. It may be earlier than needed, so that it need not be moved at every event. */
    long deadline = Deadlines.NEVER;

    /** Whether any record of the key came through the rerouted topic. Its records may then arrive out of order. */
    boolean everRerouted;

    RecentEvents recent = RecentEvents.NONE;

    // How many events in a row have been late, and the record timestamp of the first.
    int lateEvents;
    long lateSince;

    HeldEvents held = new HeldEvents();

    /** The latest events, which online learning has not used yet, and the lineage that they are for. */
    @Nullable
    ObservationSequence learningWindow;

    String lineage = "";

    /** Whether the key's next step would have this index in this sequence. */
    boolean expects(String sequenceId, long index) {
        return decoder != null && decoder.length() == index && sequence.equals(sequenceId);
    }

    /** Null without an open sequence. */
    @Nullable
    KeyStatus status() {
        return decoder == null
                ? null
                : new KeyStatus(
                        sequence, announced, announced == null || since == Event.NO_TIME ? null : since, silent);
    }

    boolean isEmpty() {
        return decoder == null && held.isEmpty();
    }
}
