package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.event.Event;
import dev.trellis.internal.Internal;
import dev.trellis.internal.hmm.GapCache;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.hmm.ViterbiScratch;
import dev.trellis.internal.input.RowDeriver;
import dev.trellis.internal.input.SequenceMemory;
import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Scratch memory for one model on one thread. Any number of that thread's decoders may share it. */
public final class Workspace {
    static final int AHEAD = 16;

    final Hmm hmm;
    final double[] plain;
    final double[] predicted;
    final double[] next;
    final double[] terms;
    final ViterbiScratch viterbi;

    /** The values of an event that came as a map. */
    final double[] row;

    final RowDeriver deriver;
    private final GapCache gaps = new GapCache();
    private final int selector;

    // The row and the gap of the last event that a model which is not simple has taken.
    double[] lastRow = {};
    double lastGap;

    /** Each feature has its own, so that it can tell afterwards whether the last event was wild. */
    final double[][][] scratch;

    final SurvivorTree.Scratch tree = new SurvivorTree.Scratch();

    private final Emission emission;
    private final double[] zeros;
    private final Emission[] emitted = new Emission[AHEAD];
    private Emission[] ahead = {};

    /** Memory for the filters and decoders of this model. */
    public Workspace(Hmm hmm) {
        this.hmm = hmm;
        int width = Kernels.padded(hmm.size());
        plain = new double[width];
        zeros = new double[width];
        predicted = new double[width];
        next = new double[width];
        terms = new double[width];
        viterbi = ViterbiScratch.of(width);
        row = new double[hmm.fields().size()];
        scratch = Arrays.stream(hmm.parts)
                .map(part -> new double[part.scratchRows()][width])
                .toArray(double[][][]::new);
        emission = new Emission(hmm.size());
        deriver = new RowDeriver(hmm.layout);
        selector = hmm.dynamics.selector() == null ? -1 : hmm.rowWidth() - 1;
    }

    public Hmm hmm() {
        return hmm;
    }

    /** Whether a sequence could begin with this event. */
    public boolean canStart(double[] event) {
        return canStart(event, Event.NO_TIME);
    }

    /** As {@link #canStart(double[])}, at a time. */
    public boolean canStart(double[] event, long time) {
        double[] logs = emit(hmm.simple ? event : deriver.derive(event, 0, time, new SequenceMemory()), 0).logs;
        for (int state = 0; state < hmm.size(); state++) {
            if (hmm.logStart[state] + logs[state] > NEGATIVE_INFINITY) {
                return true;
            }
        }
        return false;
    }

    /** The transitions into the row at this place in the array. */
    Transitions into(double gap, double[] rows, int at) {
        return hmm.dynamics.into(gap, selector < 0 ? Double.NaN : rows[at + selector], gaps);
    }

    /** The transitions into an event of a sequence. */
    @Internal
    public Transitions into(ObservationSequence sequence, int index) {
        return hmm.simple ? hmm.transitions : into(sequence.gap(index), sequence.rows(), index * sequence.width());
    }

    /** The emission of the event at this place in the array. It holds until the next call. */
    Emission emit(double[] rows, int at) {
        Emission found = lookUpOrSum(rows, at, emission);
        if (found.equals(emission)) {
            emission.rescale(hmm.size());
        }
        return found;
    }

    /**
     * The emissions of up to {@link #AHEAD} consecutive events, which hold until the next call. Stage by stage, the
     * processor overlaps the events' exponentials, where one at a time it would wait for each.
     */
    Emission[] emitAhead(double[] rows, int at, int width, int count) {
        if (ahead.length == 0) {
            ahead = Stream.generate(() -> new Emission(hmm.size())).limit(AHEAD).toArray(Emission[]::new);
        }
        for (int i = 0; i < count; i++) {
            emitted[i] = lookUpOrSum(rows, at + i * width, ahead[i]);
        }
        for (int i = 0; i < count; i++) {
            if (emitted[i].equals(ahead[i])) {
                ahead[i].rescale(hmm.size());
            }
        }
        return emitted;
    }

    /** A finished emission from the table of symbols, or else the spare one with plain log densities in it. */
    private Emission lookUpOrSum(double[] rows, int at, Emission spare) {
        if (hmm.bySymbol != null && !Double.isNaN(rows[at])) {
            return hmm.bySymbol[(int) rows[at]];
        }
        System.arraycopy(zeros, 0, spare.logs, 0, zeros.length);
        for (int i = 0; i < hmm.parts.length; i++) {
            hmm.parts[i].addLogDensity(rows, at + hmm.offsets[i], spare.logs, scratch[i]);
        }
        return spare;
    }

    /** The fields of the event that was last emitted whose readings are more likely wild than not, in a state. */
    List<String> wildFields(double[] rows, int at, int state) {
        List<String> fields = List.of();
        for (int i = 0; i < hmm.parts.length; i++) {
            if (hmm.parts[i].wasWild(state, scratch[i])) {
                fields = Stream.concat(
                                fields.stream(), hmm.parts[i].mostDeviant(rows, at + hmm.offsets[i], state).stream())
                        .toList();
            }
        }
        return fields;
    }

    /** The emission of an event whose state is known. */
    Emission pinned(Emission free, int state) {
        emission.pin(free, state);
        return emission;
    }
}
