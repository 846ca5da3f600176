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
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses one field's family by how well it fits the states. Each candidate is fitted to the events, weighted by their
 * states' probabilities, and judged by BIC. A density is multiplied by the sensor's resolution first, so that it can be
 * compared with a probability and the field's unit plays no part.
 */
final class FamilyChoice {
    private static final int UPDATES = 8;

    /** A mixture's components part slowly. */
    private static final int MIXTURE_UPDATES = 25;

    /** Another family must beat the Gaussian, which is the fastest and the best known, by so much an event and in all. */
    private static final double MARGIN_AN_EVENT = 0.005;

    private static final double MARGIN = 2;

    private static final int COMPONENTS = 3;

    private final List<Density> candidates;
    private final @Nullable Density mixture;
    private final double[] floor;
    private final double outliers;

    /**
     * A family for the field.
     *
     * @param guess its first guess, with one state
     * @param fitted its fit to the states
     */
    record Choice(Density guess, Density fitted, double score) {}

    /**
     * Takes first guesses, the Gaussian first if there is one.
     *
     * @param labelled whether the user says what the states are. Such a state may have several modes, so a mixture is a
     *     candidate too. Without labels, a mixture would swallow the states that are being looked for
     */
    FamilyChoice(List<Density> guesses, boolean labelled, double floor, double outliers) {
        mixture = labelled && guesses.size() > 1 && guesses.get(0) instanceof Gaussian whole
                ? whole.split(COMPONENTS, new SplittableRandom(0))
                : null;
        candidates = Stream.concat(guesses.stream(), Stream.ofNullable(mixture)).toList();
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
                        .filter(guess -> states > 1 || !guess.equals(mixture))
                        .map(guess -> judge(guess, values, weights, states))
                        .toList(),
                Comparator.comparingDouble(Choice::score));
    }

    private Choice judge(Density guess, double[] values, double[][] weights, int states) {
        Density pooled = new Feature(guess, 1).select(new int[states]).density();
        Density density = guess.equals(mixture) ? splitByState(values, weights, states) : pooled;
        density = fit(density, pooled, guess.equals(mixture) ? MIXTURE_UPDATES : UPDATES, values, weights, states);
        double penalty = density.freeParameters() * states * Math.log(values.length + 1.0) / 2
                + (density instanceof Gaussian ? 0 : margin(values.length));
        return new Choice(guess, density, logLikelihood(density, values, weights, states) - penalty);
    }

    /** Each state's own Gaussian, split into components. Components of all the data would leave a narrow state with only one. */
    private Density splitByState(double[] values, double[][] weights, int states) {
        Density pooled = new Feature(first(), 1).select(new int[states]).density();
        return ((Gaussian) fit(pooled, pooled, 1, values, weights, states)).split(COMPONENTS, new SplittableRandom(0));
    }

    private Density fit(Density start, Density pooled, int updates, double[] values, double[][] weights, int states) {
        Density density = start;
        for (int update = 0; update < updates; update++) {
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
        return density;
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
