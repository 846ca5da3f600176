package dev.trellis.internal.train;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Training;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.family.Gaussian;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Chooses one field's family by how well it fits the states. Each candidate is fitted to the events, weighted by their
 * states' probabilities, and judged by BIC. A density is multiplied by the sensor's resolution first, so that it can be
 * compared with a probability and the field's unit plays no part.
 */
final class FamilyChoice {
    private static final int UPDATES = 8;

    /** Another family must beat the Gaussian, which is the fastest and the best known, by so much an event and in all. */
    private static final double MARGIN_AN_EVENT = 0.005;

    private static final double MARGIN = 2;

    private final List<Density> candidates;
    private final double[] floor;
    private final double outliers;

    /**
     * A family for the field.
     *
     * @param guess its first guess, with one state
     * @param fitted its fit to the states
     */
    record Choice(Density guess, Density fitted, double score) {}

    FamilyChoice(List<Density> candidates, double floor, double outliers) {
        this.candidates = candidates;
        this.floor = new double[] {floor};
        this.outliers = outliers;
    }

    Density first() {
        return candidates.get(0);
    }

    static double margin(long events) {
        return MARGIN + MARGIN_AN_EVENT * events;
    }

    boolean hasAlternatives() {
        return candidates.size() > 1;
    }

    /** The logarithm of what turns a value's density into its probability; 0 where it has a probability already. */
    double logResolution(Density density, double value) {
        return Double.isNaN(value) || density.hasMassAt(value) ? 0 : Math.log(2 * Math.sqrt(floor[0]));
    }

    /** Takes some values, and for each its states' probabilities, padded as the kernels ask. */
    Choice best(double[] values, double[][] weights, int states) {
        return Collections.max(
                candidates.stream()
                        .map(guess -> judge(guess, values, weights, states))
                        .toList(),
                Comparator.comparingDouble(Choice::score));
    }

    private Choice judge(Density guess, double[] values, double[][] weights, int states) {
        Density pooled = new Feature(guess, 1).select(new int[states]).density();
        Density density = pooled;
        for (int update = 0; update < UPDATES; update++) {
            Evidence evidence = new Evidence(density, 1, update == 0 ? Training.HARDLY_ANY : outliers);
            Statistics statistics = density.statistics();
            evidence.countAll(
                    values,
                    0,
                    1,
                    weights,
                    values.length,
                    statistics,
                    new double[evidence.scratchRows()][Kernels.padded(states)]);
            statistics.merge(pooled.expected(), Training.priorEvents(pooled));
            density = density.fit(statistics, floor, 0);
        }
        double penalty = density.freeParameters() * states * Math.log(values.length + 1.0) / 2
                + (density instanceof Gaussian ? 0 : margin(values.length));
        return new Choice(guess, density, logLikelihood(density, values, weights, states) - penalty);
    }

    private double logLikelihood(Density density, double[] values, double[][] weights, int states) {
        Evidence evidence = new Evidence(density, 1, Math.max(outliers, Training.HARDLY_ANY));
        double[] logs = new double[Kernels.padded(states)];
        double[][] scratch = new double[evidence.scratchRows()][logs.length];
        double sum = 0;
        for (int t = 0; t < values.length; t++) {
            Arrays.fill(logs, logResolution(density, values[t]));
            evidence.addLogDensity(values, t, logs, scratch);
            for (int state = 0; state < states; state++) {
                sum += weights[t][state] * logs[state];
            }
        }
        return sum;
    }
}
