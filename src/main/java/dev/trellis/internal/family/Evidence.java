package dev.trellis.internal.family;

import static java.util.Objects.requireNonNull;

import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.LogKernels;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one feature adds to an event's log density in a model: weight * log((1 - e) f + e g), where f is the feature's
 * density, g that of wild readings and e the model's share of outliers.
 */
public final class Evidence implements LogDensity {
    /** Of a feature's fields, those within this factor of the most deviant one are named as wild. */
    private static final double NAMED = 0.5;

    private final Density density;
    private final double weight;
    private final @Nullable LogDensity wild;
    private final double logWild;
    private final double logUsual;

    // Rows of scratch, after the density's own.
    private final int usualRow;
    private final int wildRow;

    public Evidence(Density density, double weight, double outliers) {
        this.density = density;
        this.weight = weight;
        wild = outliers > 0 ? density.wild() : null;
        logUsual = Math.log1p(-outliers);
        logWild = Math.log(outliers);
        usualRow = Math.max(1, density.scratchRows());
        wildRow = usualRow + 1;
    }

    public Density density() {
        return density;
    }

    @Override
    public int scratchRows() {
        return wildRow + 1;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        if (wild == null && weight == 1) {
            density.addLogDensity(row, at, out, scratch);
        } else {
            addAdjusted(row, at, out, scratch);
        }
    }

    private void addAdjusted(double[] row, int at, double[] out, double[][] scratch) {
        if (wild != null) {
            compare(wild, row, at, scratch);
            LogKernels.addLogSum(weight, scratch[usualRow], scratch[wildRow], scratch[0], out);
        } else if (weight > 0) {
            Arrays.fill(scratch[usualRow], 0);
            density.addLogDensity(row, at, scratch[usualRow], scratch);
            Kernels.ACTIVE.addScaled(weight, scratch[usualRow], out);
        }
    }

    /** Leaves the logarithms of the two terms in their rows. */
    private void compare(LogDensity other, double[] row, int at, double[][] scratch) {
        Arrays.fill(scratch[usualRow], logUsual);
        Arrays.fill(scratch[wildRow], logWild);
        density.addLogDensity(row, at, scratch[usualRow], scratch);
        other.addLogDensity(row, at, scratch[wildRow], scratch);
    }

    /** Counts some events that lie a stride apart, each by its weights and by the probability that it is not wild. */
    public void countAll(
            double[] rows, int at, int stride, double[][] weights, int count, Statistics into, double[][] scratch) {
        if (wild == null) {
            density.countAll(rows, at, stride, weights, count, into, scratch);
            return;
        }
        for (int t = 0; t < count; t++) {
            compare(wild, rows, at + t * stride, scratch);
            LogKernels.shareOfFirst(scratch[usualRow], scratch[wildRow], weights[t], scratch[0]);
            density.count(rows, at + t * stride, scratch[usualRow], into, scratch);
        }
    }

    /** Whether the values that {@link #addLogDensity} last had with this scratch were more likely wild than not, in a state. */
    public boolean wasWild(int state, double[][] scratch) {
        return wild != null && scratch[wildRow][state] > scratch[usualRow][state];
    }

    /** The fields that lie furthest from a state's means. */
    public List<String> mostDeviant(double[] row, int at, int state) {
        Density.Summary summary = requireNonNull(density.summary());
        double[] distances = new double[density.fields().size()];
        Arrays.setAll(
                distances,
                d -> Math.abs(row[at + d] - summary.means()[state][d])
                        / Math.max(summary.deviations()[state][d], Parameters.LEAST_SCALE));
        double most = Arrays.stream(distances)
                .filter(distance -> !Double.isNaN(distance))
                .max()
                .orElse(0);
        return IntStream.range(0, distances.length)
                .filter(d -> distances[d] >= NAMED * most)
                .mapToObj(d -> density.fields().get(d).name())
                .toList();
    }
}
