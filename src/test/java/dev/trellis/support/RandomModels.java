package dev.trellis.support;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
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

    /** The benchmarks' model: banded, full, or the name of a family. */
    public static Hmm standard(String type, int size) {
        RandomGenerator random = new SplittableRandom(size);
        double[] start = new double[size];
        Arrays.fill(start, 1.0 / size);
        return Hmm.of(
                names("s", size),
                start,
                sticky(size, type.equals("banded") ? 2 : size, random),
                List.of(feature(type, size, NUMBERS, random)));
    }

    public static Feature feature(String type, int size, List<String> fields, RandomGenerator random) {
        int width = fields.size();
        return switch (type) {
            case "gaussian" ->
                Feature.of(
                        type,
                        fields,
                        Map.of("means", means(size, width, random), "variances", uniform(size, width, 0.5, 2, random)));
            case "full" ->
                Feature.of(
                        "gaussian",
                        fields,
                        Map.of(
                                "means",
                                means(size, width, random),
                                "covariances",
                                Stream.generate(() -> covariance(width, random))
                                        .limit(size)
                                        .toArray()));
            case "mixture" -> mixture(size, fields, random);
            case "poisson" -> Feature.of(type, fields, Map.of("rates", uniform(size, width, 0.5, 12, random)));
            case "multinomial" ->
                Feature.of(type, fields, Map.of("probabilities", rows(size, () -> distribution(width, 0, random))));
            case "bernoulli" ->
                Feature.of(type, fields, Map.of("probabilities", uniform(size, width, 0.05, 0.95, random)));
            case "student" ->
                Feature.of(
                        type,
                        fields,
                        Map.of(
                                "means",
                                means(size, width, random),
                                "scales",
                                uniform(size, width, 0.5, 2, random),
                                "degrees",
                                4));
            case "gamma", "negativeBinomial" ->
                Feature.of(
                        type,
                        fields,
                        Map.of(
                                "means",
                                uniform(size, width, 2, 80, random),
                                "shapes",
                                uniform(size, width, 0.7, 9, random),
                                "zeros",
                                uniform(size, width, 0.05, 0.3, random)));
            case "vonMises" ->
                Feature.of(
                        type,
                        fields,
                        Map.of(
                                "means",
                                uniform(size, width, 0, 360, random),
                                "concentrations",
                                uniform(size, width, 0.3, 30, random),
                                "period",
                                360));
            default ->
                Feature.of(
                        "categorical",
                        List.of("symbol"),
                        Map.of(
                                "symbols",
                                names("v", SYMBOLS),
                                "probabilities",
                                rows(size, () -> distribution(SYMBOLS, 0, random))));
        };
    }

    private static Feature mixture(int size, List<String> fields, RandomGenerator random) {
        double[][] weights = rows(size, () -> distribution(3, 0, random));
        List<Feature> parts = Stream.generate(() -> feature("gaussian", size, fields, random))
                .limit(3)
                .toList();
        Function<String, Object> byState = key -> IntStream.range(0, size)
                .mapToObj(state ->
                        parts.stream().map(part -> part.table(key)[state]).toList())
                .toList();
        return Feature.of(
                "mixture",
                fields,
                Map.of("weights", weights, "means", byState.apply("means"), "variances", byState.apply("variances")));
    }

    private static double[][] uniform(int size, int width, double least, double most, RandomGenerator random) {
        return rows(size, () -> random.doubles(width, least, most).toArray());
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
