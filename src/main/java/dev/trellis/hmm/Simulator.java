package dev.trellis.hmm;

import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/** Draws events from a model, for any number of independent sequences. The same seed gives the same events. */
public final class Simulator {
    private final Hmm hmm;
    private final RandomGenerator random;
    private final Columns columns;
    private final int[] states;

    public Simulator(Hmm hmm, int sequences, long seed) {
        this.hmm = hmm;
        random = new SplittableRandom(seed);
        columns = new Columns(Field.names(hmm.fields()));
        states = new int[sequences];
        Arrays.fill(states, -1);
    }

    /** Moves a sequence on, writes its event's values from {@code rows[at]} on, and returns its true state. */
    public int next(int sequence, double[] rows, int at) {
        int state = Probabilities.draw(states[sequence] < 0 ? hmm.start : hmm.matrix[states[sequence]], random);
        for (int i = 0; i < hmm.parts.length; i++) {
            hmm.parts[i].density().sample(state, random, rows, at + hmm.offsets[i]);
        }
        states[sequence] = state;
        return state;
    }

    /** A sequence's next event, labelled with its true state. */
    public Event next(int sequence) {
        double[] row = new double[hmm.fields().size()];
        String state = hmm.states().get(next(sequence, row, 0));
        Object[] cells = new Object[row.length];
        Arrays.setAll(cells, field -> hmm.fields().get(field).decode(row[field]));
        return new Event(Event.NO_TIME, null, state, new Values(columns, cells));
    }
}
