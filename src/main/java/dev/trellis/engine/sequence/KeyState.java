package dev.trellis.engine.sequence;

import dev.trellis.engine.state.Deadlines;
import dev.trellis.event.Event;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.ObservationSequence;
import org.jspecify.annotations.Nullable;

/** All that is kept for one key of an HMM. */
final class KeyState {
    /** Null while every event so far is still held. */
    @Nullable
    Decoder decoder;

    String sequence = "";
    String version = "";

    /** The most probable state, as the monitor last heard it. */
    @Nullable
    String state;

    @Nullable
    String announced;

    /** The time of the last event applied, whether its own or its record's. */
    long time;

    /** The greatest own time of any event applied, and of any event accepted. */
    long appliedTime = Event.NO_TIME;

    long latestTime = Event.NO_TIME;

    // When the last record came, as in Arrival.
    long recordTimestamp;
    long waitStart;

    /** The deadline that is set. It may be earlier than needed, which spares moving it at every event. */
    long deadline = Deadlines.NEVER;

    /** Whether the key has had records by way of other partitions, whose backlogs are worked off in no common order. */
    boolean everRerouted;

    HeldEvents held = new HeldEvents();

    /** Events that wait to be learned from, and the lineage that they are for. */
    @Nullable
    ObservationSequence block;

    String lineage = "";

    boolean isEmpty() {
        return decoder == null && held.isEmpty();
    }
}
