package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.hipparchus.random.JDKRandomGenerator;
import org.hipparchus.random.RandomDataGenerator;

/** Estimates that several features share. Tables are [state][column]. */
final class Tables {
    private Tables() {}

    /** A table of one state and one field. */
    static double[][] one(double value) {
        return new double[][] {{value}};
    }

    /** Computes a cell of a table. */
    interface Cell {
        double at(int state, int field);
    }

    /** A table of the same shape as another. */
    static double[][] like(double[][] shape, Cell cell) {
        double[][] table = new double[shape.length][shape[0].length];
        for (int state = 0; state < table.length; state++) {
            for (int field = 0; field < table[state].length; field++) {
                table[state][field] = cell.at(state, field);
            }
        }
        return table;
    }

    /** As {@link #like}, in the layout that the kernels read. */
    static double[][] columns(double[][] shape, Cell cell) {
        return Kernels.byColumn(like(shape, cell), value -> value);
    }

    /** A value for each state, padded for the kernels. */
    static double[] byState(int states, IntToDoubleFunction value) {
        return Arrays.copyOf(IntStream.range(0, states).mapToDouble(value).toArray(), Kernels.padded(states));
    }

    /** Hipparchus's samplers, seeded from the caller's generator. */
    static RandomDataGenerator samplers(RandomGenerator random) {
        return RandomDataGenerator.of(new JDKRandomGenerator((int) random.nextLong()));
    }

    static double withinLimits(double value) {
        return Math.max(-Limits.NUMBER, Math.min(Limits.NUMBER, value));
    }

    /** Each state's counts as a distribution. */
    static double[][] distributions(Counts counts, double[][] fallback) {
        double[][] table = new double[fallback.length][];
        Arrays.setAll(table, state -> Probabilities.normalisedOr(counts.column(state), fallback[state]));
        return table;
    }

    /** Counts for the means of some fields: each field's sum of values, then each field's sum of weights. */
    static Counts sums(double[][] means) {
        return new Counts(2 * means[0].length, Kernels.padded(means.length));
    }

    static void addToSums(double[] row, int at, double[] weights, Counts sums) {
        int fields = sums.size() / 2;
        for (int d = 0; d < fields; d++) {
            if (!Double.isNaN(row[at + d])) {
                sums.add(d, row[at + d], weights);
                sums.add(fields + d, 1, weights);
            }
        }
    }

    /** The sums of one event for each state, at its means. */
    static Counts expectedSums(double[][] means) {
        Counts sums = sums(means);
        for (int state = 0; state < means.length; state++) {
            for (int d = 0, fields = means[state].length; d < fields; d++) {
                sums.add(d, state, means[state][d]);
                sums.add(fields + d, state, 1);
            }
        }
        return sums;
    }

    static double[][] means(Counts sums, double[][] fallback) {
        int fields = sums.size() / 2;
        double[][] means = new double[fallback.length][fields];
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < fields; d++) {
                double weight = sums.get(fields + d, state);
                means[state][d] = weight > 0 ? sums.get(d, state) / weight : fallback[state][d];
            }
        }
        return means;
    }
}
