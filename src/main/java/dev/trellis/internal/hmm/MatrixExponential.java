package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;

/**
 * The transitions over any time under constant rates Q, by uniformisation. With L the largest rate of leaving a state,
 * U = I + Q / L is a transition matrix, and
 *
 * <pre>exp(Q t) = exp(-L t) sum over m of (L t)^m / m! U^m</pre>
 *
 * No term is negative, so even the smallest entry keeps its relative accuracy, whatever Q's eigenvalues are. The series
 * covers the fraction of L t, and powers of exp(Q / L) its whole part. Threads may share it.
 */
final class MatrixExponential {
    /** The terms after those that the longest path needs. With L t up to 1, the rest is below a double's precision. */
    private static final int FURTHER_TERMS = 18;

    private final int size;
    private final int width;
    private final double fastest;
    private final double[][] uniformised;

    /** The powers of U, each with its rows end to end. */
    private final double[][] terms;

    private final MatrixPowers whole;

    /** Takes rates with zeros on the diagonal. */
    MatrixExponential(double[][] rates) {
        size = rates.length;
        width = Kernels.padded(size);
        fastest = Arrays.stream(rates).mapToDouble(Probabilities::sum).reduce(Double.MIN_NORMAL, Math::max);
        uniformised = Matrices.zeros(size);
        for (int from = 0; from < size; from++) {
            for (int to = 0; to < size; to++) {
                uniformised[from][to] =
                        from == to ? 1 - Probabilities.sum(rates[from]) / fastest : rates[from][to] / fastest;
            }
        }
        terms = new double[size + FURTHER_TERMS][size * width];
        double[][] power = Matrices.identity(size);
        for (double[] term : terms) {
            flatten(power, term);
            power = Matrices.times(power, uniformised);
        }
        whole = new MatrixPowers(series(1));
    }

    /** The largest rate of leaving a state. */
    double fastest() {
        return fastest;
    }

    private void flatten(double[][] matrix, double[] flat) {
        for (int i = 0; i < size; i++) {
            System.arraycopy(matrix[i], 0, flat, i * width, width);
        }
    }

    private double[][] rows(double[] flat) {
        double[][] rows = new double[size][];
        for (int i = 0; i < size; i++) {
            rows[i] = Arrays.copyOfRange(flat, i * width, (i + 1) * width);
        }
        return rows;
    }

    private double[] poisson(double mean) {
        double[] weights = new double[terms.length];
        weights[0] = Probabilities.exp(-mean);
        for (int m = 1; m < weights.length; m++) {
            weights[m] = weights[m - 1] * (mean / m);
        }
        return weights;
    }

    private double[][] series(double jumps) {
        double[] flat = new double[size * width];
        Kernels.ACTIVE.combine(poisson(jumps), terms, terms.length, flat);
        return rows(flat);
    }

    /** The padded transitions over a time, in the unit of the rates. */
    double[][] over(double time) {
        double jumps = fastest * time;
        return whole.times(series(jumps - Math.floor(jumps)), (long) jumps);
    }

    /** The same, with its logarithms. */
    MatrixPowers.Power gap(double time) {
        double jumps = fastest * time;
        return whole.gap(series(jumps - Math.floor(jumps)), (long) jumps);
    }

    /**
     * Carries the derivatives of a likelihood by some gaps' transitions back to Q. On the diagonal of the result is the time
     * that each state is expected to have lasted. Each other entry, times its rate, is the expected number of such jumps.
     */
    final class Gradient {
        private final MatrixPowers.Gradient powers = whole.new Gradient();
        private final double[][] byTerm = new double[terms.length][size * width];
        private final double[] flat = new double[size * width];

        void add(double[][] derivative, double time) {
            double jumps = fastest * time;
            double fraction = jumps - Math.floor(jumps);
            addToSeries(jumps < 1 ? derivative : powers.add(derivative, series(fraction), (long) jumps), fraction);
        }

        private void addToSeries(double[][] derivative, double jumps) {
            flatten(derivative, flat);
            Kernels.ACTIVE.addOuter(new double[][] {poisson(jumps)}, new double[][] {flat}, 1, byTerm);
        }

        /** Nothing may be added afterwards. */
        double[][] finish() {
            addToSeries(powers.finish(), 1);
            double[][] result = Matrices.zeros(size);
            double[][] carried = Matrices.zeros(size);
            double[][] transposed = Matrices.transposed(uniformised);
            for (int m = terms.length - 1; m > 0; m--) {
                Matrices.add(rows(byTerm[m]), carried);
                Matrices.addTransposedTimes(rows(terms[m - 1]), carried, result);
                carried = Matrices.times(carried, transposed);
            }
            Arrays.stream(result).forEach(row -> Arrays.setAll(row, to -> row[to] / fastest));
            return result;
        }
    }
}
