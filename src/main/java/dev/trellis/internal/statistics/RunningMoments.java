package dev.trellis.internal.statistics;

import dev.trellis.internal.Limits;
import dev.trellis.internal.math.GaussianKernels;
import dev.trellis.internal.math.Kernels;

/**
 * The weight, mean and variance of some fields, up to date after every event. Each step is taken about the mean so far,
 * so adding 1e8 to every value costs no precision, and a field that never varies has a variance of exactly zero.
 */
public final class RunningMoments {
    private final int width;

    /** The weights, the means and the variances, end to end. */
    private final double[] table;

    public RunningMoments(int fields) {
        width = Kernels.padded(fields);
        table = new double[3 * width];
    }

    /** Counts an event, without its values that are NaN. The array is padded as the kernels ask. */
    public void add(double[] values, double weight) {
        GaussianKernels.ACTIVE.follow(values, weight, table);
    }

    /**
     * Sets the first half of out to the values' squared distances from these means, and the second to the variances that
     * they are measured in, floored by those of all data.
     */
    public void deviations(double[] values, RunningMoments all, double[] out) {
        GaussianKernels.ACTIVE.deviations(values, table, all.table, Covariance.FLOOR, Limits.LEAST_VARIANCE, out);
    }

    /** Adds data of known weight, mean and variance to one field. */
    public void add(int field, double weight, double mean, double variance) {
        table[field] += weight;
        double share = weight / table[field];
        double error = mean - mean(field);
        table[width + field] += error * share;
        table[2 * width + field] = (1 - share) * (variance(field) + error * (error * share)) + share * variance;
    }

    public double weight(int field) {
        return table[field];
    }

    /** Zero while the field has no weight, as the variance is. */
    public double mean(int field) {
        return table[width + field];
    }

    public double variance(int field) {
        return table[2 * width + field];
    }

    /** Reweights the data counted so far. */
    public void scale(double factor) {
        for (int field = 0; field < width; field++) {
            table[field] *= factor;
        }
    }
}
