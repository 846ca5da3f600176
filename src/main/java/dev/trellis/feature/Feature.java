package dev.trellis.feature;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * The distribution of some fields in each state. It is immutable. An event's values are read from {@code row[at]}
 * on, one for each field, with NaN for a missing one. Arrays over states are padded as the kernels ask.
 */
public sealed interface Feature permits Categorical, Gaussian, Mixture, Poisson, Multinomial, Bernoulli {
    List<Field> fields();

    /** How many arrays over states its methods need as scratch. */
    default int scratchRows() {
        return 0;
    }

    /** Adds each state's log density of the values that are present. */
    void addLogDensity(double[] row, int at, double[] out, double[][] scratch);

    /**
     * The steps of work that values missing from some rows add to their densities.
     *
     * @param rows asked for only if that could matter
     */
    default double workOfMissing(int count, Supplier<Stream<double[]>> rows, int at) {
        return 0;
    }

    /** Empty statistics of this feature's shape. */
    Statistics statistics();

    /** Counts an event towards each state by its weight there. */
    void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch);

    /** Counts some events that lie a stride apart, each by its row of weights. */
    default void countAll(
            double[] rows, int at, int stride, double[][] weights, int count, Statistics into, double[][] scratch) {
        for (int t = 0; t < count; t++) {
            count(rows, at + t * stride, weights[t], into, scratch);
        }
    }

    /** What one event from each state would add to the statistics, on average. It serves as a prior. */
    Statistics expected();

    /**
     * The most likely parameters. A state that the statistics say nothing about keeps this feature's.
     *
     * @param spread each field's variance over all data, from {@code at} on; variance floors are relative to it
     */
    Feature fit(Statistics statistics, double[] spread, int at);

    /** Draws values from a state. */
    void sample(int state, RandomGenerator random, double[] row, int at);

    /** How many free parameters a state has. */
    int parameters();
}
