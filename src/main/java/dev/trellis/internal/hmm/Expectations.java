package dev.trellis.internal.hmm;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Smoother;
import dev.trellis.internal.Limits;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The two steps of EM. The E step adds up, over some sequences, the expected starts, the expected moves
 *
 * <pre>xi(i, j) = sum over t of alpha(t, i) A(i, j) gamma(t + 1, j) / p(t + 1, j)</pre>
 *
 * in the terms of {@link Smoother}, and each feature's statistics weighted by gamma. It belongs to one thread.
 */
public final class Expectations {
    private static final int START = 0;
    private static final int MOVES = 1;
    private static final int FEATURES = 2;

    private final Hmm hmm;
    private final Smoother smoother;
    private final CompoundStatistics statistics;
    private final Evidence[] features;
    private final double[][] scratch;

    /** For each matrix, the expected moves under it, still to be multiplied by their probabilities. */
    private final Map<Transitions, double[][]> pairs = new LinkedHashMap<>();

    public Expectations(Hmm hmm) {
        this(hmm, new Smoother(hmm));
    }

    /** Shares a smoother, whose memory is worth reusing. */
    public Expectations(Hmm hmm, Smoother smoother) {
        this.hmm = hmm;
        this.smoother = smoother;
        statistics = empty(hmm);
        features = hmm.evidence().toArray(Evidence[]::new);
        scratch = new double
                [Arrays.stream(features).mapToInt(Evidence::scratchRows).max().orElse(0)][Kernels.padded(hmm.size())];
    }

    /** Statistics of the model's shape, with nothing counted. */
    public static CompoundStatistics empty(Hmm hmm) {
        int width = Kernels.padded(hmm.size());
        return new CompoundStatistics(Stream.concat(
                        Stream.of(new Counts(1, width), new Counts(hmm.size(), width)),
                        hmm.features().stream().map(feature -> feature.density().statistics()))
                .toList());
    }

    /**
     * Made-up statistics that pull a fit towards a model. What is impossible in it stays so.
     *
     * @param moves how many starts, and how many moves from each state
     * @param events for each feature, how many events from each state
     */
    public static CompoundStatistics prior(Hmm hmm, double moves, ToDoubleFunction<Density> events) {
        CompoundStatistics prior = empty(hmm);
        double[] start = hmm.start();
        for (int from = 0; from < hmm.size(); from++) {
            ((Counts) prior.parts().get(START)).add(0, from, moves * start[from]);
            for (int to = 0; to < hmm.size(); to++) {
                ((Counts) prior.parts().get(MOVES)).add(from, to, moves * hmm.moves().matrix[from][to]);
            }
        }
        for (int i = 0; i < hmm.features().size(); i++) {
            Density density = hmm.features().get(i).density();
            prior.parts().get(FEATURES + i).merge(density.expected(), events.applyAsDouble(density));
        }
        return prior;
    }

    /** Counts a sequence and returns its log-likelihood. An impossible one counts nothing, and gives minus infinity. */
    public double add(ObservationSequence sequence) {
        return smoother.pass(sequence, new Counter(sequence));
    }

    /** All that has been counted. Nothing may be added afterwards. */
    public CompoundStatistics finish() {
        Counts moves = (Counts) statistics.parts().get(MOVES);
        pairs.forEach((transitions, sums) -> {
            for (int from = 0; from < hmm.size(); from++) {
                for (int to = 0; to < hmm.size(); to++) {
                    moves.add(from, to, sums[from][to] * transitions.matrix[from][to]);
                }
            }
        });
        return statistics;
    }

    /** How many of the counted events each state is expected to have had. */
    public static double[] occupancy(CompoundStatistics statistics, int states) {
        double[] events = new double[states];
        Arrays.setAll(
                events,
                state -> ((Counts) statistics.parts().get(START)).get(0, state)
                        + Probabilities.sum(((Counts) statistics.parts().get(MOVES)).column(state)));
        return events;
    }

    /**
     * The M step: the most likely parameters. Whatever the statistics say nothing about stays as it is in the model.
     *
     * @param floors each field's least variance
     */
    public static Hmm fit(Hmm hmm, CompoundStatistics statistics, double[] floors) {
        List<Statistics> parts = statistics.parts();
        double[] least = Arrays.stream(floors)
                .map(floor -> Math.max(floor, Limits.LEAST_VARIANCE))
                .toArray();
        double[][] transitions = new double[hmm.size()][];
        List<double[]> moves = parts.get(MOVES).tables();
        Arrays.setAll(transitions, from -> distribution(moves.get(from), hmm.moves().matrix[from]));
        List<Feature> features = hmm.features();
        return new Hmm(
                hmm.states(),
                distribution(parts.get(START).tables().get(0), hmm.start()),
                transitions,
                IntStream.range(0, features.size())
                        .mapToObj(i -> new Feature(
                                features.get(i).density().fit(parts.get(FEATURES + i), least, hmm.offset(i)),
                                features.get(i).weight()))
                        .toList(),
                hmm.outliers());
    }

    private static double[] distribution(double[] counts, double[] fallback) {
        return Probabilities.normalisedOr(Arrays.copyOf(counts, fallback.length), fallback);
    }

    private final class Counter implements Smoother.RunVisitor {
        private final ObservationSequence sequence;

        Counter(ObservationSequence sequence) {
            this.sequence = sequence;
        }

        @Override
        public void visit(int first, double[][] probabilities, int count) {
            int width = sequence.width();
            for (int i = 0; i < features.length; i++) {
                features[i].countAll(
                        sequence.rows(),
                        first * width + hmm.offset(i),
                        width,
                        probabilities,
                        count,
                        statistics.parts().get(FEATURES + i),
                        scratch);
            }
            if (first == 0 && sequence.begins()) {
                ((Counts) statistics.parts().get(START)).add(0, 1, probabilities[0]);
            }
        }

        @Override
        public void flow(Transitions transitions, double[][] before, double[][] after, int count) {
            transitions.pair(
                    before,
                    after,
                    count,
                    pairs.computeIfAbsent(
                            transitions, unknown -> new double[transitions.size][Kernels.padded(transitions.size)]));
        }

        @Override
        public void flow(int from, int to, double expected) {
            ((Counts) statistics.parts().get(MOVES)).add(from, to, expected);
        }
    }
}
