package dev.trellis.feature;

import dev.trellis.internal.statistics.Statistics;

/** Numbers that are normally distributed, with or without correlations. */
public sealed interface Gaussian extends Feature permits DiagonalGaussian, FullGaussian {
    /** As [state][field]. */
    double[][] means();

    @Override
    Gaussian fit(Statistics statistics, double[] spread, int at);
}
