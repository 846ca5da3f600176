package dev.trellis.internal.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.input.RowDeriver;
import dev.trellis.internal.input.RowLayout;
import dev.trellis.internal.input.SequenceMemory;
import java.util.function.Supplier;

/** Passes a whole sequence's events, which are in order, through a model's inputs, and keeps their rows and gaps. */
public final class SequenceBuilder {
    private final Dynamics dynamics;
    private final RowDeriver deriver;
    private final SequenceMemory memory = new SequenceMemory();
    private final ObservationSequence sequence;

    public SequenceBuilder(RowLayout layout, Dynamics dynamics) {
        this.dynamics = dynamics;
        deriver = new RowDeriver(layout);
        sequence = new ObservationSequence(layout.slots().size());
    }

    /**
     * Appends an event.
     *
     * @param own whether the time, if there is one, is the event's own and not its record's timestamp
     * @throws BadEvent with the event's index, if it cannot be used
     */
    public void add(Supplier<double[]> fields, long time, boolean own, int label) {
        boolean timed = own && time != Event.NO_TIME;
        try {
            sequence.add(
                    deriver.derive(fields.get(), 0, time, memory), label, dynamics.gap(memory.lastTime, time, timed));
        } catch (BadEvent bad) {
            throw new BadEvent(bad.reason(), "event " + sequence.length() + ": " + bad.getMessage());
        }
        deriver.remember(memory);
        memory.lastTime = dynamics.timeAfter(memory.lastTime, time, timed);
    }

    public ObservationSequence sequence() {
        return sequence;
    }
}
