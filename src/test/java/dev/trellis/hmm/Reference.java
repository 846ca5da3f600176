package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.feature.Feature;
import dev.trellis.internal.math.Kernels;
import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The textbook recursions in logarithms, and enumeration, as independent answers. */
final class Reference {
    final Hmm hmm;
    final int length;
    private final double[][] emissions;

    Reference(Hmm hmm, double[] rows) {
        this.hmm = hmm;
        length = rows.length / hmm.fields().size();
        emissions = new double[length][Kernels.padded(hmm.size())];
        double[][][] scratch = new Workspace(hmm).scratch;
        for (int t = 0; t < length; t++) {
            for (int i = 0; i < hmm.parts.length; i++) {
                hmm.parts[i].addLogDensity(rows, t * hmm.fields().size() + hmm.offsets[i], emissions[t], scratch[i]);
            }
        }
    }

    /** A model of mixed features with some zeros, or with many if it is large. */
    static Hmm randomModel(int size, RandomGenerator random) {
        double zeros = size > 20 ? 0.93 : random.nextInt(3) * 0.3;
        List<Feature> features = Stream.of(
                        "categorical",
                        "gaussian",
                        "full",
                        "mixture",
                        "poisson",
                        "multinomial",
                        "bernoulli",
                        "student",
                        "gamma",
                        "negativeBinomial",
                        "vonMises")
                .filter(type -> random.nextInt(4) == 0)
                .map(type -> RandomModels.feature(type, size, List.of(type + 1, type + 2), random))
                .toList();
        return Hmm.of(
                RandomModels.names("s", size),
                RandomModels.distribution(size, zeros, random),
                RandomModels.rows(size, () -> RandomModels.distribution(size, zeros, random)),
                features.isEmpty() ? List.of(RandomModels.feature("categorical", size, List.of(), random)) : features);
    }

    /** Events from the model, with some values missing. */
    static double[] randomEvents(Hmm hmm, int length, RandomGenerator random) {
        return Arrays.stream(RandomModels.events(hmm, length, random.nextLong()))
                .map(value -> random.nextInt(6) == 0 ? Double.NaN : value)
                .toArray();
    }

    static double logAdd(double a, double b) {
        return Math.max(a, b) == NEGATIVE_INFINITY ? a : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b)));
    }

    double logProbability(int[] path) {
        return IntStream.range(0, path.length)
                .mapToDouble(t ->
                        Math.log(t == 0 ? hmm.start[path[0]] : hmm.transitions.matrix()[path[t - 1]][path[t]])
                                + emissions[t][path[t]])
                .sum();
    }

    Stream<int[]> everyPath() {
        return IntStream.range(0, (int) Math.pow(hmm.size(), length))
                .mapToObj(code -> IntStream.range(0, length)
                        .map(t -> code / (int) Math.pow(hmm.size(), t) % hmm.size())
                        .toArray());
    }

    /** The last column of the forward recursion, or of Viterbi's, by how paths are joined. */
    double[] last(DoubleBinaryOperator join) {
        double[] column = IntStream.range(0, hmm.size())
                .mapToDouble(j -> Math.log(hmm.start[j]) + emissions[0][j])
                .toArray();
        for (int t = 1; t < length; t++) {
            double[] before = column;
            double[] emission = emissions[t];
            column = IntStream.range(0, hmm.size())
                    .mapToDouble(j -> emission[j]
                            + IntStream.range(0, hmm.size())
                                    .filter(i -> hmm.transitions.matrix()[i][j] > 0)
                                    .mapToDouble(i ->
                                            before[i] + Math.log(hmm.transitions.matrix()[i][j]))
                                    .reduce(NEGATIVE_INFINITY, join))
                    .toArray();
        }
        return column;
    }

    double total(DoubleBinaryOperator join) {
        return Arrays.stream(last(join)).reduce(NEGATIVE_INFINITY, join);
    }
}
