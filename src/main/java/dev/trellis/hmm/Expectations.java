package dev.trellis.hmm;

import dev.trellis.feature.Feature;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The E step: what some blocks of events say about a model's parameters. It belongs to one thread. */
public final class Expectations {
    private static final int START = 0;
    private static final int MOVES = 1;
    private static final int FEATURES = 2;

    private final Hmm hmm;
    private final Smoother smoother;
    private final CompoundStatistics statistics;
    private final Statistics[] features;
    private final double[][] scratch;

    /** Expected moves, still to be multiplied by their probabilities. */
    private final double[][] pairs;

    public Expectations(Hmm hmm) {
        this(hmm, new Smoother(hmm));
    }

    /** Shares a smoother, whose memory is worth reusing. */
    Expectations(Hmm hmm, Smoother smoother) {
        this.hmm = hmm;
        this.smoother = smoother;
        statistics = empty(hmm);
        features =
                statistics.parts().subList(FEATURES, statistics.parts().size()).toArray(Statistics[]::new);
        scratch = new Workspace(hmm).scratch;
        pairs = new double[hmm.size()][Kernels.padded(hmm.size())];
    }

    /** Statistics of the model's shape, with nothing counted. */
    public static CompoundStatistics empty(Hmm hmm) {
        int width = Kernels.padded(hmm.size());
        return compound(
                new Counts(1, width),
                new Counts(hmm.size(), width),
                hmm.features().stream().map(Feature::statistics));
    }

    private static CompoundStatistics compound(Counts start, Counts moves, Stream<Statistics> features) {
        return new CompoundStatistics(
                Stream.concat(Stream.of(start, moves), features).toList());
    }

    /**
     * Made-up statistics that pull a fit towards a model. What is impossible in it stays so.
     *
     * @param moves how many starts, and how many moves from each state
     * @param events for each feature, how many events from each state
     */
    public static CompoundStatistics prior(Hmm hmm, double moves, ToDoubleFunction<Feature> events) {
        CompoundStatistics prior = empty(hmm);
        for (int from = 0; from < hmm.size(); from++) {
            ((Counts) prior.parts().get(START)).add(0, from, moves * hmm.start()[from]);
            for (int to = 0; to < hmm.size(); to++) {
                ((Counts) prior.parts().get(MOVES)).add(from, to, moves * hmm.transitions()[from][to]);
            }
        }
        for (int i = 0; i < hmm.parts.length; i++) {
            prior.parts().get(FEATURES + i).merge(hmm.parts[i].expected(), events.applyAsDouble(hmm.parts[i]));
        }
        return prior;
    }

    /** Counts a block and returns its log-likelihood. An impossible one counts nothing, and gives minus infinity. */
    public double add(ObservationSequence block) {
        return smoother.pass(block, new Counter(block));
    }

    /** All that has been counted. Nothing may be added afterwards. */
    public CompoundStatistics finish() {
        Counts moves = (Counts) statistics.parts().get(MOVES);
        for (int from = 0; from < hmm.size(); from++) {
            for (int to = 0; to < hmm.size(); to++) {
                moves.add(from, to, pairs[from][to] * hmm.transitions()[from][to]);
            }
        }
        return statistics;
    }

    /**
     * The M step: the most likely parameters. Whatever the statistics say nothing about stays as it is in the model.
     *
     * @param spread each field's variance over all data
     */
    public static Hmm fit(Hmm hmm, CompoundStatistics statistics, double[] spread) {
        List<Statistics> parts = statistics.parts();
        double[][] transitions = new double[hmm.size()][];
        List<double[]> moves = parts.get(MOVES).tables();
        Arrays.setAll(transitions, from -> distribution(moves.get(from), hmm.transitions()[from]));
        return new Hmm(
                hmm.states(),
                distribution(parts.get(START).tables().get(0), hmm.start()),
                transitions,
                IntStream.range(0, hmm.parts.length)
                        .mapToObj(i -> hmm.parts[i].fit(parts.get(FEATURES + i), spread, hmm.offsets[i]))
                        .toList());
    }

    private static double[] distribution(double[] counts, double[] fallback) {
        return Probabilities.normalisedOr(Arrays.copyOf(counts, fallback.length), fallback);
    }

    private final class Counter implements Smoother.RunVisitor {
        private final double[] rows;
        private final int width;
        private final boolean opens;

        Counter(ObservationSequence block) {
            rows = block.rows();
            width = block.width();
            opens = block.before == null || !block.before.started();
        }

        @Override
        public void visit(int first, double[][] probabilities, int count) {
            for (int i = 0; i < features.length; i++) {
                hmm.parts[i].countAll(
                        rows, first * width + hmm.offsets[i], width, probabilities, count, features[i], scratch);
            }
            if (first == 0 && opens) {
                ((Counts) statistics.parts().get(START)).add(0, 1, probabilities[0]);
            }
        }

        @Override
        public void flow(double[][] before, double[][] after, int count) {
            hmm.transitions.pair(before, after, count, pairs);
        }

        @Override
        public void flow(int from, int to, double expected) {
            ((Counts) statistics.parts().get(MOVES)).add(from, to, expected);
        }
    }
}
