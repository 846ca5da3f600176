package dev.trellis.internal.family;

import static java.util.Objects.requireNonNull;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A weighted mixture of Gaussians in each state. */
final class Mixture implements Density {
    static final Family FAMILY = new Family(
            "mixture", List.of("weights", "means", "variances", "covariances"), Mixture::read, Mixture::guesses);

    private static final int MOST_COMPONENTS = 256;

    /** A value is stuck if it has this share of all, and is so many times as frequent as any other. */
    private static final double STUCK_SHARE = 0.02;

    private static final int STUCK_TIMES = 4;

    private final double[][] weights;
    private final List<Gaussian> components;
    private final double[][] logWeights;

    /** Takes weights as [state][component], and for each component its Gaussian in every state. */
    Mixture(double[][] weights, List<Gaussian> components) {
        this.weights = weights;
        this.components = List.copyOf(components);
        logWeights = Kernels.byColumn(weights, Math::log);
    }

    private static Density read(Parameters in) {
        Node weights = in.node().get("weights");
        int count = weights.items(in.states(), "state").get(0).items().size();
        if (count > MOST_COMPONENTS) {
            throw weights.fault("has " + count + " components; the limit is " + MOST_COMPONENTS);
        }
        return new Mixture(
                in.distributions("weights", count, "component"),
                IntStream.range(0, count)
                        .mapToObj(k -> Gaussian.read(
                                in, state -> state.items(count, "component").get(k)))
                        .toList());
    }

    /** A value that a sensor sticks at gets a component in every state, so that it need not take a state for itself. */
    private static List<Density> guesses(Sample sample) {
        if (sample.field().kind() != Field.Kind.NUMBER || sample.isConstant()) {
            return List.of();
        }
        double mode = sample.mode();
        double next = sample.without(mode).mode();
        double share = sample.share(value -> value == mode);
        boolean frequent = share >= STUCK_SHARE && share >= STUCK_TIMES * sample.share(value -> value == next);
        return DoubleStream.concat(
                        frequent ? DoubleStream.of(mode) : DoubleStream.empty(), sample.repeatedOutlier().stream())
                .distinct()
                .filter(stuck ->
                        !sample.without(stuck).isConstant() && (stuck != 0 || !sample.isNonNegative() || !frequent))
                .mapToObj(stuck -> guess(sample, stuck))
                .toList();
    }

    private static Density guess(Sample sample, double stuck) {
        Sample rest = sample.without(stuck);
        double share = sample.share(value -> value == stuck);
        Gaussian spike = new DiagonalGaussian(
                sample.names(), Tables.one(stuck), Tables.one(Math.max(rest.spread() / 1e4, Limits.LEAST_VARIANCE)));
        return new Mixture(new double[][] {{share, 1 - share}}, List.of(spike, Gaussian.guess(List.of(rest), false)));
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    /** Each of the components' tables becomes one table by state and then by component. */
    @Override
    public Document parameters() {
        List<Map<String, Object>> parts =
                components.stream().map(part -> part.parameters().entries()).toList();
        Document document = new Document().with("weights", weights);
        for (String key : parts.get(0).keySet()) {
            document.with(
                    key,
                    IntStream.range(0, weights.length)
                            .mapToObj(state -> parts.stream()
                                    .map(part -> ((Object[]) requireNonNull(part.get(key)))[state])
                                    .toArray())
                            .toArray());
        }
        return document;
    }

    @Override
    public Summary summary() {
        List<Summary> parts = components.stream().map(Gaussian::summary).toList();
        double[][] means = Tables.like(
                parts.get(0).means(),
                (state, d) -> average(state, k -> parts.get(k).means()[state][d]));
        return new Summary(
                means,
                Tables.like(
                        means,
                        (state, d) -> Math.sqrt(average(
                                state,
                                k -> Math.pow(parts.get(k).deviations()[state][d], 2)
                                        + Math.pow(parts.get(k).means()[state][d] - means[state][d], 2)))));
    }

    private double average(int state, IntToDoubleFunction ofComponent) {
        return IntStream.range(0, components.size())
                .mapToDouble(k -> weights[state][k] * ofComponent.applyAsDouble(k))
                .sum();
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
        return components.size() * components.get(0).workOfMissing(count, rows, at);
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
                        components.stream().map(Density::statistics),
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
                Stream.concat(components.stream().map(Density::expected), Stream.of(Counts.of(weights)))
                        .toList());
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        List<Statistics> parts = ((CompoundStatistics) statistics).parts();
        // A component may hold a repeated value whole: at this variance, its density times the sensor's resolution is
        // 1.
        double[] lower = Arrays.stream(floors, at, at + fields().size())
                .map(floor -> Math.max(floor * 2 / Math.PI, Limits.LEAST_VARIANCE))
                .toArray();
        List<Gaussian> fitted = IntStream.range(0, components.size())
                .mapToObj(k -> components.get(k).fit(parts.get(k), lower, 0))
                .toList();
        return new Mixture(Tables.distributions((Counts) parts.get(components.size()), weights), fitted);
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        components.get(Probabilities.draw(weights[state], random)).sample(state, random, row, at);
    }

    @Override
    public int freeParameters() {
        return components.size() * (components.get(0).freeParameters() + 1) - 1;
    }
}
