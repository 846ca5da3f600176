package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.hipparchus.linear.DiagonalMatrix;

/** Numbers that are normally distributed, with or without correlations. */
public sealed interface Gaussian extends Density permits DiagonalGaussian, FullGaussian {
    Family FAMILY = new Family(
            "gaussian",
            List.of("means", "variances", "covariances"),
            in -> read(in, UnaryOperator.identity()),
            sample -> sample.field().kind() == Field.Kind.NUMBER ? List.of(guess(List.of(sample), false)) : List.of());

    /** As [state][field]. */
    double[][] means();

    /** The same variances about other means. */
    Gaussian about(double[][] means);

    @Override
    Summary summary();

    @Override
    Gaussian fit(Statistics statistics, double[] floors, int at);

    @Override
    default Family family() {
        return FAMILY;
    }

    /** A first guess with one state, for several fields at once. */
    static Gaussian guess(List<Sample> samples, boolean correlated) {
        List<String> names =
                samples.stream().map(sample -> sample.field().name()).toList();
        double[][] means = {samples.stream().mapToDouble(Sample::mean).toArray()};
        double[] variances = samples.stream().mapToDouble(Sample::spread).toArray();
        return correlated
                ? new FullGaussian(names, means, new double[][][] {new DiagonalMatrix(variances).getData()})
                : new DiagonalGaussian(names, means, new double[][] {variances});
    }

    /** An even mixture of so many copies, whose means are drawn from this. */
    default Density split(int components, RandomGenerator random) {
        double[][] weights = Tables.like(new double[means().length][components], (state, k) -> 1.0 / components);
        return new Mixture(
                weights,
                Stream.generate(() -> {
                            double[][] drawn = new double[means().length][fields().size()];
                            for (int state = 0; state < drawn.length; state++) {
                                sample(state, random, drawn[state], 0);
                            }
                            return about(drawn);
                        })
                        .limit(components)
                        .toList());
    }

    /** Reads one from what {@code pick} finds in each state's entry. */
    static Gaussian read(Parameters in, UnaryOperator<Node> pick) {
        Node feature = in.node();
        int size = in.fields().size();
        double[][] means = feature.get("means")
                .rows(
                        in.states(),
                        "state",
                        row -> pick.apply(row).numbers(size, "field", -Limits.NUMBER, Limits.NUMBER));
        if (feature.find("variances").isPresent() == feature.find("covariances").isPresent()) {
            throw feature.fault("give either variances or covariances");
        }
        return feature.find("variances").isEmpty()
                ? FullGaussian.read(in, means, pick)
                : new DiagonalGaussian(
                        in.fields(),
                        means,
                        feature.get("variances")
                                .rows(
                                        in.states(),
                                        "state",
                                        row -> pick.apply(row).numbers(size, "field", Limits.LEAST_VARIANCE, 1e130)));
    }
}
