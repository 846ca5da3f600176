package dev.trellis.internal.math;

import static java.lang.Double.NEGATIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelsTest {
    private final RandomGenerator random = new SplittableRandom(1);

    @Test
    void theVectorKernelsAreTheOnesThatRun() {
        assertThat(Kernels.ACTIVE.getClass().getSimpleName()).isEqualTo("VectorKernels");
        assertThat(Kernels.ACTIVE.lanes()).isGreaterThan(1);
    }

    /** Runs a kernel on both twins with equal arrays, and compares every bit of all of them. */
    private void agree(int states, BiConsumer<Kernels, double[][]> kernel) {
        double[][] vector = RandomModels.rows(
                states + 8,
                () -> random.doubles(Kernels.padded(states), -3, 0)
                        .map(x -> Math.rint(4 * x) / 3)
                        .toArray());
        double[][] scalar = Arrays.stream(vector).map(double[]::clone).toArray(double[][]::new);
        kernel.accept(Kernels.ACTIVE, vector);
        kernel.accept(new ScalarKernels(), scalar);
        assertThat(Arrays.deepEquals(vector, scalar)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 8, 9, 17, 33, 64, 97, 130})
    void theTwinsAgreeToTheBitAndBreakTiesAlike(int n) {
        int[] sources = IntStream.range(0, n).filter(i -> i % 3 != 1).toArray();
        double[] x = {0.3, Double.NaN, -1.7};
        agree(n, (k, a) -> k.combine(a[n], a, n, a[n + 1]));
        agree(n, (k, a) -> k.maximise(a[n], a[n + 1], a, sources, sources.length, a[n + 2], a[n + 3]));
        agree(n, (k, a) -> a[3][0] = k.score(a[0], 0.25, a[1], n, a[2]));
        agree(n, (k, a) -> k.multiply(a[0], a[1]));
        agree(n, (k, a) -> k.divide(a[0], a[1], -2, a[2]));
        agree(n, (k, a) -> k.addScaled(0.7, a[0], a[1]));
        agree(
                n,
                (k, a) -> k.addOuter(
                        Arrays.copyOfRange(a, n, n + 3), Arrays.copyOfRange(a, n + 3, n + 6), 3, Arrays.copyOf(a, n)));
        agree(n, (k, a) -> k.exponentiate(a[0], 706, a[1]));
        agree(n, (k, a) -> {
            Arrays.setAll(a[0], j -> Math.exp(200 * a[1][j] + j % 5 * 70));
            k.logarithm(a[0], 0, a[1]);
        });
        agree(n, (k, a) -> k.squaredDistances(0.3, a[0], a[1], a[2]));
        agree(n, (k, a) -> k.negativeGap(a[0], a[1], a[2]));
        agree(n, (k, a) -> k.addGreater(0.7, a[0], a[1], a[2], a[3]));
        agree(
                n,
                (k, a) -> k.gaussians()
                        .addDiagonalGaussian(
                                x,
                                0,
                                3,
                                Arrays.stream(a).flatMapToDouble(Arrays::stream).toArray(),
                                a[6]));
        agree(
                n,
                (k, a) -> k.gaussians().subtractWhitened(x, 0, new int[] {0, 2}, a, Arrays.copyOfRange(a, 3, 6), a[6]));
        agree(n, (k, a) -> k.gaussians().addMoments(x, 0, 1, a, 3, a[3], a[4], a[5], a[6]));
        agree(n, (k, a) -> k.gaussians().addCrossMoment(0.4, a[0], 0.9, a[1], a[2], a[3]));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 8, 9, 50})
    void theTwinsAgreeOnRunningMomentsWithMissingAndConstantFields(int fields) {
        double[][] events = RandomModels.rows(
                20,
                () -> IntStream.range(0, Kernels.padded(fields))
                        .mapToDouble(d -> random.nextInt(3) == 0 ? Double.NaN : d % 5 == 2 ? 7 : random.nextGaussian())
                        .toArray());
        assertThat(deviations(GaussianKernels.ACTIVE, events))
                .isDeepEqualTo(deviations(new ScalarGaussianKernels(), events));
    }

    /** Each event's deviations from those before it, of which one in three is of the class. */
    private static double[][] deviations(GaussianKernels kernels, double[][] events) {
        int width = events[0].length;
        double[] own = new double[3 * width];
        double[] all = new double[3 * width];
        double[][] out = new double[events.length][2 * width];
        for (int i = 0; i < events.length; i++) {
            kernels.deviations(events[i], own, all, 0.1, 0.05, out[i]);
            kernels.follow(events[i], 0.7, all);
            if (i % 3 == 2) {
                kernels.follow(events[i], 0.7, own);
            }
        }
        return out;
    }

    @Test
    void theExponentialIsRightToAFewUlps() {
        random.doubles(100_000, -708, 0)
                .forEach(x -> assertThat(Math.abs(Exp.of(x) / Math.exp(x) - 1)).isLessThan(1e-15));
        assertThat(Exp.of(0)).isEqualTo(1);
        assertThat(Exp.of(NEGATIVE_INFINITY)).isZero();
    }

    @Test
    void theLogarithmIsRightToAFewUlps() {
        DoubleStream.concat(random.doubles(50_000, -700, 700), random.doubles(50_000, -1, 1))
                .map(Math::exp)
                .forEach(x ->
                        assertThat(Math.abs(Log.of(x) - Math.log(x))).isLessThanOrEqualTo(4 * Math.ulp(Math.log(x))));
        assertThat(Log.of(1)).isZero();
    }

    @Test
    void besselFunctionsMatchTheTablesAndBothSeriesMeet() {
        assertThat(new double[] {
                    Bessel.scaled(0, 0),
                    Bessel.scaled(1, 0),
                    Bessel.scaled(0, 1),
                    Bessel.scaled(1, 1),
                    Bessel.scaled(0, 10),
                    Bessel.scaled(1, 10)
                })
                .containsExactly(
                        new double[] {1, 0, 0.4657596076, 0.2079104154, 0.1278333372, 0.1212626814}, within(1e-10));
        IntStream.of(0, 1)
                .forEach(order -> assertThat(Bessel.scaled(order, 25))
                        .isCloseTo(Bessel.scaled(order, Math.nextDown(25.0)), within(1e-15)));
    }
}
