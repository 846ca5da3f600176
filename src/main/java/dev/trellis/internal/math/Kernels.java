package dev.trellis.internal.math;

import java.util.function.DoubleUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The inner loops. Each runs across states, so every array over states has the length that {@link #padded} gives.
 * Both implementations do the same operations in the same order for each state: their results agree to the bit,
 * whatever the vector width. No kernel allocates.
 */
public interface Kernels {
    /** The kernels of this process, chosen once. */
    Kernels ACTIVE = choose();

    /** The length of an array over this many states: a whole number of vectors, and at least four cells. */
    static int padded(int states) {
        int lanes = ACTIVE.lanes();
        return Math.max(4, (states + lanes - 1) / lanes * lanes);
    }

    /** Copies a [state][column] table into [column][padded state], the layout that the kernels read. */
    static double[][] byColumn(double[][] table, DoubleUnaryOperator map) {
        double[][] columns = new double[table[0].length][padded(table.length)];
        for (int state = 0; state < table.length; state++) {
            for (int column = 0; column < columns.length; column++) {
                columns[column][state] = map.applyAsDouble(table[state][column]);
            }
        }
        return columns;
    }

    /** How many doubles one instruction handles. */
    int lanes();

    /** Sets out to the sum over i below count of weights[i] * rows[i]. */
    void combine(double[] weights, double[][] rows, int count, double[] out);

    /**
     * One max-plus step. Sets best[j] to the greatest of scores[j] + stay[j] and of scores[i] + rows[i][j] over the
     * first count sources i, and from[j] to the winner. Staying wins a tie, then the earlier source.
     */
    void maximise(
            double[] scores, double[] stay, double[][] rows, int[] sources, int count, double[] best, double[] from);

    /** Sets out to best - shift + logs, which must not be above zero, and returns the first index below count of its greatest. */
    int score(double[] best, double shift, double[] logs, int count, double[] out);

    /** Multiplies out by the factors. */
    void multiply(double[] factors, double[] out);

    /** Sets out to the quotients, and to zero where the divisor is below the least. */
    void divide(double[] dividends, double[] divisors, double least, double[] out);

    /** Adds factor * values to out. */
    void addScaled(double factor, double[] values, double[] out);

    /** Adds weights[t][i] * values[t] to rows[i], for each t below count and every row. */
    void addOuter(double[][] weights, double[][] values, int count, double[][] rows);

    /** Takes shift from logs, and sets out to their exponentials. No log may end above 0; those under -708 give 0. */
    void exponentiate(double[] logs, double shift, double[] out);

    /** Sets out to the logarithms of values + plus, which must be positive and finite. */
    void logarithm(double[] values, double plus, double[] out);

    /** Sets out to ((centres - x) * factors)^2. */
    void squaredDistances(double x, double[] centres, double[] factors, double[] out);

    /** Sets out to minus the absolute difference of first and second. */
    void negativeGap(double[] first, double[] second, double[] out);

    /** Adds factor * (the greater of first and second + extra) to out. */
    void addGreater(double factor, double[] first, double[] second, double[] extra, double[] out);

    /** The Gaussian kernels of the same kind. */
    GaussianKernels gaussians();

    // By name, so that a JVM without the incubator module never links the class.
    private static Kernels choose() {
        Logger log = LoggerFactory.getLogger(Kernels.class);
        if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
            log.info("Kernels: scalar (add --add-modules jdk.incubator.vector to the JVM for the vector ones)");
            return new ScalarKernels();
        }
        try {
            Kernels vector = Class.forName("dev.trellis.internal.math.VectorKernels")
                    .asSubclass(Kernels.class)
                    .getDeclaredConstructor()
                    .newInstance();
            if (vector.lanes() < 2) {
                log.info("Kernels: scalar (this processor has no vectors of doubles)");
                return new ScalarKernels();
            }
            log.info("Kernels: vector, {} lanes", vector.lanes());
            return vector;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the vector kernels are missing from the build", e);
        }
    }
}
