package dev.trellis.feature;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A weighted mixture of Gaussians in each state. */
public final class Mixture implements Feature {
    private final double[][] weights;
    private final List<Gaussian> components;
    private final double[][] logWeights;

    /** Takes weights as [state][component], and for each component its Gaussian in every state. */
    public Mixture(double[][] weights, List<Gaussian> components) {
        this.weights = weights;
        this.components = List.copyOf(components);
        logWeights = Kernels.byColumn(weights, Math::log);
    }

    public double[][] weights() {
        return weights;
    }

    public List<Gaussian> components() {
        return components;
    }

    @Override
    public List<Field> fields() {
        return components.get(0).fields();
    }

    @Override
    public int scratchRows() {
        return logWeights.length + 2;
    }

    /**
     * Leaves in scratch[k] each component's weighted density over the greatest of them, in the next row the logarithm
     * of that greatest, and in the last the sum over components.
     */
    private void weigh(double[] row, int at, double[][] scratch) {
        int count = logWeights.length;
        double[] top = scratch[count];
        double[] sum = scratch[count + 1];
        for (int k = 0; k < count; k++) {
            double[] logs = scratch[k];
            System.arraycopy(logWeights[k], 0, logs, 0, logs.length);
            components.get(k).addLogDensity(row, at, logs, scratch);
            for (int j = 0; j < top.length; j++) {
                top[j] = k == 0 ? logs[j] : Math.max(top[j], logs[j]);
            }
        }
        Arrays.fill(sum, 0);
        for (int k = 0; k < count; k++) {
            Kernels.ACTIVE.addScaled(-1, top, scratch[k]);
            Kernels.ACTIVE.exponentiate(scratch[k], 0, scratch[k]);
            Kernels.ACTIVE.addScaled(1, scratch[k], sum);
        }
    }

    @Override
    public double workOfMissing(int count, Supplier<Stream<double[]>> rows, int at) {
        return components().size() * components().get(0).workOfMissing(count, rows, at);
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        weigh(row, at, scratch);
        double[] top = scratch[logWeights.length];
        double[] sum = scratch[logWeights.length + 1];
        for (int state = 0; state < weights.length; state++) {
            out[state] += top[state] + Math.log(sum[state]);
        }
    }

    @Override
    public Statistics statistics() {
        return new CompoundStatistics(Stream.concat(
                        components.stream().map(Feature::statistics),
                        Stream.of(new Counts(logWeights.length, logWeights[0].length)))
                .toList());
    }

    @Override
    public void count(double[] row, int at, double[] stateWeights, Statistics into, double[][] scratch) {
        List<Statistics> parts = ((CompoundStatistics) into).parts();
        weigh(row, at, scratch);
        double[] sum = scratch[logWeights.length + 1];
        for (int k = 0; k < logWeights.length; k++) {
            double[] share = scratch[k];
            for (int j = 0; j < share.length; j++) {
                share[j] *= stateWeights[j] / sum[j];
            }
            components.get(k).count(row, at, share, parts.get(k), scratch);
            ((Counts) parts.get(logWeights.length)).add(k, 1, share);
        }
    }

    @Override
    public Statistics expected() {
        return new CompoundStatistics(
                Stream.concat(components.stream().map(Feature::expected), Stream.of(Counts.of(weights)))
                        .toList());
    }

    @Override
    public Feature fit(Statistics statistics, double[] spread, int at) {
        List<Statistics> parts = ((CompoundStatistics) statistics).parts();
        List<Gaussian> fitted = IntStream.range(0, components.size())
                .mapToObj(k -> components.get(k).fit(parts.get(k), spread, at))
                .toList();
        return new Mixture(Tables.distributions((Counts) parts.get(components.size()), weights), fitted);
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        components.get(Probabilities.draw(weights[state], random)).sample(state, random, row, at);
    }

    @Override
    public int parameters() {
        return components.size() * (components.get(0).parameters() + 1) - 1;
    }
}
