package dev.trellis.internal.family;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.hipparchus.distribution.continuous.CauchyDistribution;
import org.hipparchus.distribution.continuous.GammaDistribution;
import org.hipparchus.distribution.continuous.NormalDistribution;
import org.hipparchus.distribution.continuous.TDistribution;
import org.hipparchus.distribution.discrete.PascalDistribution;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each family's density against Hipparchus or a numerical integral, and its fit against the likelihood's own maximum. */
class FamiliesTest {
    private static Hmm single(String feature) {
        return ModelFiles.parse(
                        "{name: m, kind: hmm, states: [s], start: [1], transitions: [[1]], features: [{fields: [x], "
                                + feature + "}]}")
                .hmm();
    }

    private static double density(Hmm hmm, double x) {
        return Math.exp(hmm.logLikelihood(new double[][] {{x}}));
    }

    @Test
    void studentsDensity() {
        Hmm hmm = single("type: student, means: [[3]], scales: [[2]], degrees: 4.5");
        DoubleStream.of(-40, 0, 3, 7.5, 1e6)
                .forEach(x -> assertThat(density(hmm, x))
                        .isCloseTo(new TDistribution(4.5).density((x - 3) / 2) / 2, withinPercentage(1e-10)));
    }

    @Test
    void gammasDensityHasWhatTheZerosLeave() {
        Hmm hmm = single("type: gamma, means: [[6]], shapes: [[0.8]], zeros: [[0.3]]");
        DoubleStream.of(0.01, 0.5, 6, 300)
                .forEach(x -> assertThat(density(hmm, x))
                        .isCloseTo(0.7 * new GammaDistribution(0.8, 7.5).density(x), withinPercentage(1e-10)));
        assertThat(density(hmm, 0)).isCloseTo(0.3, within(1e-15));
        assertThat(density(hmm, -1)).isZero();
        assertThat(density(single("type: gamma, means: [[6]], shapes: [[0.8]]"), 0))
                .isZero();
    }

    @Test
    void theNegativeBinomialOnBothSidesOfItsTable() {
        Hmm hmm = single("type: negativeBinomial, means: [[45]], shapes: [[5]], zeros: [[0.2]]");
        PascalDistribution pascal = new PascalDistribution(5, 0.1);
        IntStream.of(1, 7, 63, 64, 65, 900)
                .forEach(x ->
                        assertThat(density(hmm, x)).isCloseTo(0.8 * pascal.probability(x), withinPercentage(1e-9)));
        assertThat(density(hmm, 0)).isCloseTo(0.2 + 0.8e-5, within(1e-14));
        assertThat(density(hmm, 7.5)).isBetween(density(hmm, 7), density(hmm, 8));
        assertThat(density(hmm, -1)).isZero();
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 0.5, 12, 400})
    void vonMisesIntegratesToOneOverItsPeriodAndWraps(double concentration) {
        Hmm hmm = single("type: vonMises, means: [[23]], concentrations: [[" + concentration + "]], period: 24");
        assertThat(IntStream.range(0, 480)
                        .mapToDouble(i -> density(hmm, i / 20.0) / 20)
                        .sum())
                .isCloseTo(1, within(1e-11));
        assertThat(density(hmm, 1) / density(hmm, -1))
                .isCloseTo(Math.exp(concentration * (Math.sqrt(0.75) - 1)), withinPercentage(1e-9));
    }

    /** The fit recovers what the events were drawn from, and no nudge to a parameter makes them likelier. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "type: student, means: [[3]], scales: [[2]], degrees: 4 | type: student, means: [[0]], scales: [[9]], degrees: 4 | means scales",
                "type: gamma, means: [[6]], shapes: [[0.8]], zeros: [[0.3]] | type: gamma, means: [[1]], shapes: [[9]], zeros: [[0.5]] | means shapes zeros",
                "type: negativeBinomial, means: [[70]], shapes: [[3]] | type: negativeBinomial, means: [[9]], shapes: [[50]] | means shapes",
                "type: negativeBinomial, means: [[2]], shapes: [[0.4]] | type: negativeBinomial, means: [[9]], shapes: [[50]] | means shapes",
                "type: negativeBinomial, means: [[8]], shapes: [[6]], zeros: [[0.3]] | type: negativeBinomial, means: [[2]], shapes: [[1]], zeros: [[0.1]] | means shapes zeros",
                "type: vonMises, means: [[350]], concentrations: [[4]], period: 360 | type: vonMises, means: [[100]], concentrations: [[0]], period: 360 | means concentrations",
                "type: vonMises, means: [[200]], concentrations: [[0.9]], period: 360 | type: vonMises, means: [[1]], concentrations: [[9]], period: 360 | means concentrations"
            })
    void theFitIsTheMaximumOfTheLikelihood(String truth, String start, String tables) {
        Hmm source = single(truth);
        double[][] rows = Arrays.stream(RandomModels.events(source, 20_000, 1))
                .mapToObj(x -> new double[] {x})
                .toArray(double[][]::new);
        rows[5][0] = Double.NaN;
        Hmm fitted = single(start).fit(rows);
        for (String table : tables.split(" ", -1)) {
            double value = fitted.features().get(0).table(table)[0][0];
            assertThat(value).as(table).isCloseTo(source.features().get(0).table(table)[0][0], withinPercentage(8));
            for (double factor : new double[] {0.99, 1.01}) {
                Hmm nudged = fitted.with(List.of(fitted.features()
                        .get(0)
                        .map((key, own) -> key.equals(table) ? new double[][] {{value * factor}} : own)));
                assertThat(nudged.logLikelihood(rows)).as(table).isLessThan(fitted.logLikelihood(rows));
            }
        }
    }

    /** Online learning keeps a model's own expected statistics as its prior, so they must lead back to that model. */
    @ParameterizedTest
    @ValueSource(strings = {"student", "gamma", "negativeBinomial", "vonMises", "gaussian", "poisson"})
    void theExpectedStatisticsAreAFixedPointOfTheFit(String type) {
        Feature feature = RandomModels.feature(type, 3, List.of("x", "y"), new SplittableRandom(1));
        Density.Summary before = feature.density().summary();
        Density.Summary after = feature.density()
                .fit(feature.density().expected(), new double[] {1e-9, 1e-9}, 0)
                .summary();
        for (int state = 0; state < 3; state++) {
            assertThat(after.means()[state]).containsExactly(before.means()[state], within(1e-6));
            assertThat(after.deviations()[state]).containsExactly(before.deviations()[state], within(1e-5));
        }
    }

    @Test
    void aWeightMultipliesTheLogOfTheGuardedDensity() {
        Hmm hmm = single("type: gaussian, means: [[3]], variances: [[4]], weight: 0.25")
                .withOutliers(0.01);
        DoubleStream.of(3, 9, 1e40)
                .forEach(x -> assertThat(hmm.logLikelihood(new double[][] {{x}}))
                        .isCloseTo(
                                0.25
                                        * Math.log(0.99 * new NormalDistribution(3, 2).density(x)
                                                + 0.01 * new CauchyDistribution(3, 2).density(x)),
                                within(1e-12)));
        assertThat(single("type: gamma, means: [[6]], shapes: [[2]], weight: 0").logLikelihood(new double[][] {{-1}}))
                .isZero();
    }

    @Test
    void oneWildReadingMovesNoStateAndIsNamedAndARunOfThemDoes() {
        Decoder decoder = ModelFiles.parse("""
                {name: m, kind: hmm, states: [running, failing], start: [0.5, 0.5], transitions: [[0.98, 0.02], [0.02, 0.98]], outliers: 0.001,
                 features: [{type: gaussian, fields: [heat, shake], means: [[58, 2], [80, 4]], variances: [[16, 0.16], [64, 1]]}]}""").hmm().decoder();
        IntStream.range(0, 5).forEach(i -> decoder.observe(Map.of("heat", 58, "shake", 2)));
        assertThat(decoder.outliers()).isEmpty();
        decoder.observe(Map.of("heat", 6553, "shake", 2));
        assertThat(decoder.state()).isZero();
        assertThat(decoder.outliers()).containsExactly("heat");
        IntStream.range(0, 10).forEach(i -> decoder.observe(Map.of("heat", 150, "shake", 12)));
        assertThat(decoder.state()).isEqualTo(1);
    }
}
