package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.statistics.Covariance;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoublePredicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Some of one field's values, from which a family makes its first guess. Means and variances are taken with the most
 * extreme values moved in, so that a wild reading does not spoil the guess.
 */
public final class Sample {
    private static final double TAIL = 0.005;

    private final Field field;
    private final double[] sorted;

    /** Takes values without missing ones. */
    public Sample(Field field, DoubleStream values) {
        this.field = field;
        sorted = values.map(value -> value + 0).sorted().toArray();
    }

    public Field field() {
        return field;
    }

    List<String> names() {
        return List.of(field.name());
    }

    public int size() {
        return sorted.length;
    }

    DoubleStream values() {
        return Arrays.stream(sorted);
    }

    public double quantile(double share) {
        return sorted[(int) Math.round(share * (sorted.length - 1))];
    }

    /** The value, or the nearest one that is not extreme. */
    public double clipped(double value) {
        return Math.max(quantile(TAIL), Math.min(quantile(1 - TAIL), value));
    }

    public double mean() {
        return values().map(this::clipped).average().orElseThrow();
    }

    public double variance() {
        double mean = mean();
        return values().map(value -> Math.pow(clipped(value) - mean, 2))
                .average()
                .orElseThrow();
    }

    /** The variance, but never zero. */
    double spread() {
        return Math.max(variance(), Covariance.floor(variance()));
    }

    public double share(DoublePredicate test) {
        return (double) values().filter(test).count() / sorted.length;
    }

    /** The share of values below one, with equal ones counted half. */
    public double rank(double value) {
        return (below(value) + below(Math.nextUp(value))) / (2.0 * sorted.length);
    }

    private int below(double value) {
        int low = 0;
        for (int high = sorted.length; low < high; ) {
            int middle = (low + high) >>> 1;
            if (sorted[middle] < value) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** Whether it has no negative values, but for a few that may be wild. */
    boolean isNonNegative() {
        return quantile(TAIL / 2) >= 0;
    }

    public boolean isWhole() {
        return values().allMatch(value -> value == Math.rint(value));
    }

    /** The smallest step between two values, or 0 if all are the same. */
    private double resolution() {
        return IntStream.range(1, sorted.length)
                .mapToDouble(i -> sorted[i] - sorted[i - 1])
                .filter(gap -> gap > 0)
                .min()
                .orElse(0);
    }

    /** The values that are not this one. */
    Sample without(double value) {
        return new Sample(field, values().filter(other -> other != value));
    }

    /** The most frequent value. */
    double mode() {
        int best = 0;
        for (int i = 0, longest = 0; i + longest < sorted.length; i++) {
            while (i + longest < sorted.length && sorted[i + longest] == sorted[i]) {
                longest++;
                best = i;
            }
        }
        return sorted[best];
    }

    /** The most frequent of the values far outside the quartiles, if it comes more than once, as an error code does. */
    OptionalDouble repeatedOutlier() {
        double reach = 3 * (quantile(0.75) - quantile(0.25));
        Sample far = new Sample(
                field, values().filter(value -> value < quantile(0.25) - reach || value > quantile(0.75) + reach));
        if (far.size() == 0 || reach == 0) {
            return OptionalDouble.empty();
        }
        double mode = far.mode();
        return far.share(value -> value == mode) * far.size() >= Math.max(1.5, far.size() / 3.0)
                ? OptionalDouble.of(mode)
                : OptionalDouble.empty();
    }

    /**
     * The least variance of a state: that of a sensor that flickers between two neighbouring readings. Below it, a state
     * could gain without bound by holding one repeated value.
     */
    public double floor() {
        double middle = quantile(0.75) - quantile(0.25);
        return isConstant()
                ? 1
                : Math.max(Math.pow(resolution() / 2, 2), Math.max(1e-8 * middle * middle, Limits.LEAST_VARIANCE));
    }

    boolean isConstant() {
        return sorted[0] == sorted[sorted.length - 1];
    }
}
