package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.feature.Feature;
import dev.trellis.math.Kernels;
import java.util.Arrays;

/** Scratch memory for one model on one thread. Any number of that thread's decoders may share it. */
public final class Workspace {
    final Hmm hmm;
    final double[] plain;
    final double[] predicted;
    final double[] next;
    final double[] terms;
    final double[] best;
    final double[] from;
    final int[] sources;
    final double[][] scratch;
    final Survivors.Scratch tree = new Survivors.Scratch();

    private final Emission emission;

    public Workspace(Hmm hmm) {
        this.hmm = hmm;
        int width = Kernels.padded(hmm.size());
        plain = new double[width];
        predicted = new double[width];
        next = new double[width];
        terms = new double[width];
        best = new double[width];
        from = new double[width];
        sources = new int[width + 1];
        scratch = new double
                [hmm.features().stream().mapToInt(Feature::scratchRows).max().orElse(0)][width];
        emission = new Emission(hmm.size());
    }

    public Hmm hmm() {
        return hmm;
    }

    /** Whether a sequence could begin with this event. */
    public boolean canStart(double[] row) {
        double[] logs = emit(row, 0).logs;
        for (int state = 0; state < hmm.size(); state++) {
            if (hmm.logStart[state] + logs[state] > NEGATIVE_INFINITY) {
                return true;
            }
        }
        return false;
    }

    /** The emission of the event at this place in the array. It holds until the next call. */
    Emission emit(double[] rows, int at) {
        if (hmm.bySymbol != null && !Double.isNaN(rows[at])) {
            return hmm.bySymbol[(int) rows[at]];
        }
        Arrays.fill(emission.logs, 0);
        for (int i = 0; i < hmm.parts.length; i++) {
            hmm.parts[i].addLogDensity(rows, at + hmm.offsets[i], emission.logs, scratch);
        }
        emission.rescale(hmm.size());
        return emission;
    }

    /** The emission of an event whose state is known. */
    Emission emitFrom(int state, double[] rows, int at) {
        emission.pin(emit(rows, at), state);
        return emission;
    }
}
