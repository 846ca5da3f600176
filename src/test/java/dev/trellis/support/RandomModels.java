package dev.trellis.support;

import dev.trellis.feature.Bernoulli;
import dev.trellis.feature.Categorical;
import dev.trellis.feature.DiagonalGaussian;
import dev.trellis.feature.Feature;
import dev.trellis.feature.FullGaussian;
import dev.trellis.feature.Gaussian;
import dev.trellis.feature.Mixture;
import dev.trellis.feature.Multinomial;
import dev.trellis.feature.Poisson;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;

/** Seeded synthetic models, for tests and benchmarks. */
public final class RandomModels {
    public static final int SYMBOLS = 32;
    public static final List<String> NUMBERS = List.of("a", "b", "c", "d");

    private RandomModels() {}

    public static List<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
    }

    /** A distribution from squared exponential draws, with about this share of zeros. */
    public static double[] distribution(int size, double zeros, RandomGenerator random) {
        double[] row = DoubleStream.generate(
                        () -> random.nextDouble() < zeros ? 0 : Math.pow(random.nextExponential(), 2))
                .limit(size)
                .toArray();
        row[random.nextInt(size)] += zeros > 0 ? 0.01 : 0;
        Probabilities.normalise(row);
        return row;
    }

    public static double[][] rows(int count, Supplier<double[]> row) {
        return Stream.generate(row).limit(count).toArray(double[][]::new);
    }

    /** Stays with probability 0.8, and otherwise moves at random to a state within reach. */
    public static double[][] sticky(int size, int reach, RandomGenerator random) {
        double[][] matrix = new double[size][size];
        for (int from = 0; from < size; from++) {
            int i = from;
            Arrays.setAll(matrix[i], j -> j == i || Math.abs(j - i) > reach ? 0 : random.nextDouble());
            double sum = Probabilities.sum(matrix[i]);
            Arrays.setAll(matrix[i], j -> j == i ? size == 1 ? 1 : 0.8 : matrix[i][j] * 0.2 / sum);
        }
        return matrix;
    }

    /** The benchmarks' model: categorical, banded, gaussian, full, mixture, poisson, multinomial or bernoulli. */
    public static Hmm standard(String type, int size) {
        RandomGenerator random = new SplittableRandom(size);
        double[] start = new double[size];
        Arrays.fill(start, 1.0 / size);
        return new Hmm(
                names("s", size),
                start,
                sticky(size, type.equals("banded") ? 2 : size, random),
                List.of(feature(type, size, NUMBERS, random)));
    }

    public static Feature feature(String type, int size, List<String> fields, RandomGenerator random) {
        int width = fields.size();
        return switch (type) {
            case "gaussian" -> diagonal(size, fields, random);
            case "full" ->
                new FullGaussian(
                        fields,
                        means(size, width, random),
                        Stream.generate(() -> covariance(width, random))
                                .limit(size)
                                .toArray(double[][][]::new));
            case "mixture" ->
                new Mixture(
                        rows(size, () -> distribution(3, 0, random)),
                        Stream.generate(() -> diagonal(size, fields, random))
                                .limit(3)
                                .toList());
            case "poisson" ->
                new Poisson(
                        fields, rows(size, () -> random.doubles(width, 0.5, 12).toArray()));
            case "multinomial" -> new Multinomial(fields, rows(size, () -> distribution(width, 0, random)));
            case "bernoulli" ->
                new Bernoulli(
                        fields,
                        rows(size, () -> random.doubles(width, 0.05, 0.95).toArray()));
            default ->
                new Categorical(
                        "symbol", new Symbols(names("v", SYMBOLS)), rows(size, () -> distribution(SYMBOLS, 0, random)));
        };
    }

    private static Gaussian diagonal(int size, List<String> fields, RandomGenerator random) {
        return new DiagonalGaussian(
                fields,
                means(size, fields.size(), random),
                rows(size, () -> random.doubles(fields.size(), 0.5, 2).toArray()));
    }

    private static double[][] means(int size, int width, RandomGenerator random) {
        return rows(
                size,
                () -> DoubleStream.generate(() -> 2 * random.nextGaussian())
                        .limit(width)
                        .toArray());
    }

    private static double[][] covariance(int width, RandomGenerator random) {
        RealMatrix root = MatrixUtils.createRealMatrix(
                rows(width, () -> random.doubles(width, -1, 1).toArray()));
        return root.multiplyTransposed(root)
                .add(MatrixUtils.createRealIdentityMatrix(width).scalarMultiply(0.3))
                .getData();
    }

    /** One sequence's values, event after event. */
    public static double[] events(Hmm hmm, int count, long seed) {
        int width = hmm.fields().size();
        double[] rows = new double[count * width];
        Simulator simulator = new Simulator(hmm, 1, seed);
        IntStream.range(0, count).forEach(index -> simulator.next(0, rows, index * width));
        return rows;
    }

    public static ObservationSequence block(Hmm hmm, double[] rows) {
        ObservationSequence block = new ObservationSequence(hmm.fields().size());
        for (int at = 0; at < rows.length; at += block.width()) {
            block.add(Arrays.copyOfRange(rows, at, at + block.width()), ObservationSequence.UNLABELLED);
        }
        return block;
    }

    public static Model model(String name, Hmm hmm) {
        return Model.of(name, new HmmDefinition(hmm, HmmSettings.DEFAULTS));
    }
}
