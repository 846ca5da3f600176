package dev.trellis.internal.family;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Moments;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.hipparchus.distribution.continuous.NormalDistribution;
import org.hipparchus.distribution.discrete.BinomialDistribution;
import org.hipparchus.distribution.discrete.PoissonDistribution;
import org.hipparchus.distribution.multivariate.MultivariateNormalDistribution;
import org.junit.jupiter.api.Test;

class FeatureTest {
    private static final double NONE = Double.NaN;
    private static final List<String> XYZ = List.of("x", "y", "z");
    private static final double[][] COVARIANCE = {{2, 0.5, -0.3}, {0.5, 1, 0.2}, {-0.3, 0.2, 1.5}};

    private static double density(Density feature, double... row) {
        double[] out = new double[Kernels.padded(1)];
        feature.addLogDensity(row, 0, out, new double[feature.scratchRows()][out.length]);
        return Math.exp(out[0]);
    }

    private static double[][] one(double... row) {
        return new double[][] {row};
    }

    @Test
    void aCorrelatedGaussianUsesTheSubMatrixOfWhatIsPresent() {
        Density feature = new FullGaussian(XYZ, one(1, 2, 3), new double[][][] {COVARIANCE});
        assertThat(density(feature, 0, 1, 5))
                .isCloseTo(
                        new MultivariateNormalDistribution(new double[] {1, 2, 3}, COVARIANCE)
                                .density(new double[] {0, 1, 5}),
                        within(1e-15));
        assertThat(density(feature, 0, NONE, 5))
                .isCloseTo(
                        new MultivariateNormalDistribution(new double[] {1, 3}, new double[][] {{2, -0.3}, {-0.3, 1.5}})
                                .density(new double[] {0, 5}),
                        within(1e-15));
        assertThat(density(feature, NONE, NONE, NONE)).isEqualTo(1);
    }

    @Test
    void aMixtureIsTheWeightedSumOfItsComponents() {
        List<String> x = List.of("x");
        Density feature = new Mixture(
                one(0.3, 0.7),
                List.of(new DiagonalGaussian(x, one(0), one(4)), new DiagonalGaussian(x, one(3), one(1))));
        assertThat(density(feature, 1))
                .isCloseTo(
                        0.3 * new NormalDistribution(0, 2).density(1) + 0.7 * new NormalDistribution(3, 1).density(1),
                        within(1e-15));
    }

    @Test
    void countsIncludeTheirConstants() {
        assertThat(density(new Poisson(XYZ, one(2.5, 0, 400)), 4, 0, 390))
                .isCloseTo(
                        new PoissonDistribution(2.5).probability(4) * new PoissonDistribution(400).probability(390),
                        within(1e-13));
        assertThat(density(new Poisson(XYZ, one(2.5, 0, 400)), NONE, 1, NONE)).isZero();
        assertThat(density(new Multinomial(XYZ, one(0.2, 0.3, 0.5)), 1, 2, 1))
                .isCloseTo(12 * 0.2 * 0.09 * 0.5, within(1e-14));
        assertThat(density(new Multinomial(XYZ, one(0.2, 0.3, 0.5)), 1, 2, NONE))
                .isCloseTo(new BinomialDistribution(3, 0.4).probability(1), within(1e-14));
        assertThat(density(new Bernoulli(XYZ, one(0.2, 1, 0.5)), 0, 1, NONE)).isCloseTo(0.8, within(1e-15));
    }

    @Test
    void aSymbolMatchesLooselyOnlyIfJustOneFits() {
        Symbols symbols = new Symbols(List.of("red", "On", "ON", "3", "9007199254740993"));
        assertThat(new Symbols(List.of("arr\u00EAt")).indexOf("arre\u0302t")).isZero();
        assertThat(Stream.of("red", " RED ", "ON", "on", "3.0", "03", "9007199254740992", "blue")
                        .map(symbols::indexOf))
                .containsExactly(0, 0, 2, -1, 3, 3, -1, -1);
    }

    @Test
    void momentsAboutOtherCentresMergeIntoThoseOfAllTheData() {
        double[] weights = new double[Kernels.padded(1)];
        weights[0] = 1;
        Moments first = new Moments(Kernels.byColumn(one(0, 0), x -> x), true);
        Moments second = new Moments(Kernels.byColumn(one(7, -5), x -> x), true);
        first.add(new double[] {1, 2}, 0, weights);
        second.add(new double[] {3, 2}, 0, weights);
        second.add(new double[] {5, 8}, 0, weights);
        first.merge(second, 1);
        assertThat(first.mean(1, 0)).isCloseTo(4, within(1e-12));
        assertThat(Arrays.stream(first.covariances(0))
                        .flatMapToDouble(Arrays::stream)
                        .toArray())
                .containsExactly(new double[] {8 / 3.0, 4, 4, 8}, within(1e-12));
    }
}
