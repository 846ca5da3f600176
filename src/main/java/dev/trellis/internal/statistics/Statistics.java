package dev.trellis.internal.statistics;

import java.util.List;

/** Sufficient statistics with a column for each state. Those of separate data merge into those of the whole. */
public sealed interface Statistics permits Counts, Moments, CompoundStatistics {
    /** Adds the other's data, weighted by a factor. It must be of the same type and shape. */
    void merge(Statistics other, double factor);

    /** The rows of numbers that make up these statistics, live. */
    List<double[]> tables();

    /** Reweights the data counted so far. */
    void scale(double factor);
}
