package dev.trellis.internal.hmm;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Smoother;
import dev.trellis.internal.Limits;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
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

    /** A move that is less likely counts only in part, because its derivative would overflow. */
    private static final double LEAST_MOVE = 1e-290;

    private final Hmm hmm;
    private final Smoother smoother;
    private final CompoundStatistics statistics;
    private final Evidence[] features;
    private final double[][] scratch;

    private final Dynamics.Counter moves;
    private final double[] occupancy;

    /** For each of the model's own matrices, the likelihood's derivative by it: the expected moves over their probabilities. */
    private final Map<Transitions, double[][]> pairs = new LinkedHashMap<>();

    public Expectations(Hmm hmm) {
        this(hmm, new Smoother(hmm));
    }

    /** Shares a smoother, whose memory is worth reusing. */
    public Expectations(Hmm hmm, Smoother smoother) {
        this.hmm = hmm;
        this.smoother = smoother;
        statistics = empty(hmm);
        moves = hmm.dynamics().counter();
        occupancy = new double[hmm.size()];
        features = hmm.evidence().toArray(Evidence[]::new);
        scratch = new double
                [Arrays.stream(features).mapToInt(Evidence::scratchRows).max().orElse(0)][Kernels.padded(hmm.size())];
    }

    /** Statistics of the model's shape, with nothing counted. */
    public static CompoundStatistics empty(Hmm hmm) {
        int width = Kernels.padded(hmm.size());
        return new CompoundStatistics(Stream.concat(
                        Stream.of(
                                new Counts(1, width),
                                new Counts(hmm.dynamics().matrices().size() * hmm.size(), width)),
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
        }
        hmm.dynamics().addPrior(moves, (Counts) prior.parts().get(MOVES));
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
        pairs.forEach(this::count);
        moves.finish((Counts) statistics.parts().get(MOVES));
        return statistics;
    }

    private void count(Transitions transitions, double[][] derivative) {
        for (int from = 0; from < occupancy.length; from++) {
            for (int to = 0; to < occupancy.length; to++) {
                occupancy[to] += derivative[from][to] * transitions.matrix[from][to];
            }
        }
        moves.add(transitions, derivative);
    }

    /** Once it has finished, how many of the events each state is expected to have had. */
    public double[] occupancy() {
        return occupancy;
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

        List<Feature> features = hmm.features();
        return hmm.with(
                Probabilities.normalisedOr(
                        Arrays.copyOf(parts.get(START).tables().get(0), hmm.size()), hmm.start()),
                hmm.dynamics().fit((Counts) parts.get(MOVES)),
                IntStream.range(0, features.size())
                        .mapToObj(i -> new Feature(
                                features.get(i).density().fit(parts.get(FEATURES + i), least, hmm.offset(i)),
                                features.get(i).weight()))
                        .toList());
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
                Arrays.setAll(occupancy, state -> occupancy[state] + probabilities[0][state]);
            }
        }

        @Override
        public void flow(Transitions transitions, double[][] before, double[][] after, int count) {
            if (count > 0) {
                gather(transitions, derivative -> transitions.pair(before, after, count, derivative));
            }
        }

        @Override
        public void flow(Transitions transitions, int from, int to, double expected) {
            gather(
                    transitions,
                    derivative ->
                            derivative[from][to] += expected / Math.max(transitions.matrix[from][to], LEAST_MOVE));
        }

        /** A gap's matrix may never come again, so it is counted at once. */
        private void gather(Transitions transitions, Consumer<double[][]> addition) {
            if (transitions instanceof GapTransitions) {
                double[][] derivative = Matrices.zeros(transitions.size);
                addition.accept(derivative);
                count(transitions, derivative);
            } else {
                addition.accept(pairs.computeIfAbsent(transitions, unknown -> Matrices.zeros(transitions.size)));
            }
        }
    }
}
