package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;

/** One event's density in each state, divided by the greatest of them so that an outlier underflows nothing. */
final class Emission {
    final double[] logs;
    final double[] densities;

    /** The logarithm of the greatest density; minus infinity if no state can emit the event. */
    double shift;

    Emission(int states) {
        logs = new double[Kernels.padded(states)];
        densities = new double[logs.length];
    }

    static Emission[] ofEverySymbol(Evidence feature, int states) {
        Emission[] table =
                new Emission[feature.density().fields().get(0).symbols().size()];
        double[][] scratch = new double[feature.scratchRows()][Kernels.padded(states)];
        for (int symbol = 0; symbol < table.length; symbol++) {
            table[symbol] = new Emission(states);
            feature.addLogDensity(new double[] {symbol}, 0, table[symbol].logs, scratch);
            table[symbol].rescale(states);
        }
        return table;
    }

    /** Derives the shift and the densities from plain log densities in {@link #logs}. */
    void rescale(int states) {
        shift = Probabilities.max(logs, states);
        Kernels.ACTIVE.exponentiate(logs, shift == NEGATIVE_INFINITY ? 0 : shift, densities);
    }

    /** Becomes the other emission, with every state but one ruled out. */
    void pin(Emission other, int state) {
        double log = other.shift + other.logs[state];
        Arrays.fill(logs, NEGATIVE_INFINITY);
        Arrays.fill(densities, 0);
        shift = log;
        if (log > NEGATIVE_INFINITY) {
            logs[state] = 0;
            densities[state] = 1;
        }
    }
}
