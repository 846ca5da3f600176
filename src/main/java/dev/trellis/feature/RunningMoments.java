package dev.trellis.feature;

import java.util.Arrays;

/**
 * The weight, mean and variance of some fields, up to date after every event. Each step is taken about the mean so far,
 * so adding 1e8 to every value costs no precision, and a field that never varies has a variance of exactly zero.
 */
public final class RunningMoments {
    private final double[] weights;
    private final double[] means;
    private final double[] variances;

    public RunningMoments(int fields) {
        weights = new double[fields];
        means = new double[fields];
        variances = new double[fields];
    }

    /** Counts the event whose values begin at {@code row[at]}, without those that are NaN. */
    public void add(double[] row, int at, double weight) {
        double before = -1;
        double share = 0;
        for (int d = 0; d < weights.length; d++) {
            // Unless values have been missing, all fields have one weight, and one division serves them all.
            if (weights[d] != before) {
                before = weights[d];
                share = weight / (before + weight);
            }
            if (!Double.isNaN(row[at + d])) {
                move(d, weight, share, row[at + d]);
            }
        }
    }

    /** Adds data of known weight, mean and variance to one field. */
    public void add(int field, double weight, double mean, double variance) {
        double share = weight / (weights[field] + weight);
        move(field, weight, share, mean);
        variances[field] += share * variance;
    }

    private void move(int field, double weight, double share, double value) {
        double error = value - means[field];
        double step = error * share;
        weights[field] += weight;
        means[field] += step;
        variances[field] = (1 - share) * (variances[field] + error * step);
    }

    public double weight(int field) {
        return weights[field];
    }

    /** Zero while the field has no weight, as the variance is. */
    public double mean(int field) {
        return means[field];
    }

    public double variance(int field) {
        return variances[field];
    }

    /** Reweights the data counted so far. */
    public void scale(double factor) {
        Arrays.setAll(weights, field -> weights[field] * factor);
    }
}
