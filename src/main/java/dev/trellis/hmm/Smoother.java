package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.Internal;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.math.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Forward-backward: each state's probability at each event, given the whole sequence. It belongs to one thread.
 * With the filter's probabilities alpha, its predictions p and the transitions A into the next event,
 *
 * <pre>gamma(t, i) = alpha(t, i) sum over j of A(i, j) gamma(t + 1, j) / p(t + 1, j)</pre>
 *
 * <p>The backward pass works on the filter's probabilities alone, so it needs no emissions and no scaling of its own. A
 * long sequence is filtered twice, a stretch at a time from checkpoints, so memory grows with the root of its length.
 */
public final class Smoother {
    private static final int STRETCH_CELLS = 1 << 19;

    /** So many steps back are handed over together, so that sums over them can stay in registers. */
    private static final int RUN = 32;

    private final Hmm hmm;
    private final Workspace workspace;
    private final int size;
    private final int width;

    // A row for each event of a run, or for each of its moves.
    private final double[][] posteriors;
    private final double[][] ratios;
    private final double[][] spares;
    private final double[][] alphas = new double[RUN][];

    /** The probabilities at the last event of the next run. */
    private final double[] carried;

    private ForwardProbabilities[] filters = {};
    private Transitions[] arrivals = {};
    private double[][] predictions = {};
    private int impossibleAt = -1;

    /** Receives the events' probabilities, from the last to the first. The array is reused. */
    public interface Visitor {
        void visit(int index, double[] probabilities);
    }

    /** Receives the probabilities a run of events at a time, and the expected moves between states. */
    @Internal
    public interface RunVisitor {
        void visit(int first, double[][] probabilities, int count);

        /** For each t below count, the move from i to j is expected before[t][i] A[i][j] after[t][j] times. */
        default void flow(Transitions transitions, double[][] before, double[][] after, int count) {}

        /** One move whose factors would underflow. */
        default void flow(Transitions transitions, int from, int to, double expected) {}
    }

    public Smoother(Hmm hmm) {
        this.hmm = hmm;
        workspace = new Workspace(hmm);
        size = hmm.size();
        width = Kernels.padded(size);
        posteriors = new double[RUN][width];
        ratios = new double[RUN][width];
        spares = new double[RUN][width];
        carried = new double[width];
    }

    /** Where the last sequence that was refused became impossible. */
    int impossibleAt() {
        return impossibleAt;
    }

    /** Returns the sequence's log-likelihood; minus infinity, with nothing visited, if it is impossible. */
    public double smooth(ObservationSequence sequence, Visitor visitor) {
        return pass(sequence, (first, probabilities, count) -> {
            for (int t = count - 1; t >= 0; t--) {
                visitor.visit(first + t, probabilities[t]);
            }
        });
    }

    /** As {@link #smooth}. Without a visitor, the log-likelihood is all that it works out. */
    @Internal
    public double pass(ObservationSequence sequence, @Nullable RunVisitor visitor) {
        return pass(sequence, index -> workspace.into(sequence, index), visitor);
    }

    /** As {@link #pass(ObservationSequence, RunVisitor)}, given the transitions into each event. */
    double pass(ObservationSequence sequence, IntFunction<Transitions> into, @Nullable RunVisitor visitor) {
        int length = sequence.length();
        // Not by the padded width, because the stretches set the order of the sums.
        int stretch = Math.max(
                STRETCH_CELLS / Math.max(hmm.dynamics().unit() == 0 ? size : size * size, 8), (int) Math.sqrt(length));
        makeRoom(Math.min(length, stretch));
        List<ForwardProbabilities> checkpoints = new ArrayList<>();
        ForwardProbabilities first = sequence.before == null ? new ForwardProbabilities(size) : sequence.before;
        ForwardProbabilities last = first;
        for (int from = 0; from < length; from += stretch) {
            checkpoints.add(from == 0 ? first : last.copy());
            last = filter(
                    sequence, into, checkpoints.get(checkpoints.size() - 1), from, Math.min(length, from + stretch));
            if (last == null) {
                return NEGATIVE_INFINITY;
            }
        }
        double logLikelihood = last.logLikelihood() - first.logLikelihood();
        System.arraycopy(last.plain(workspace.plain), 0, carried, 0, size);
        for (int part = checkpoints.size() - 1; visitor != null && part >= 0; part--) {
            int from = part * stretch;
            int to = Math.min(length, from + stretch);
            if (to < length) {
                filter(sequence, into, checkpoints.get(part), from, to);
            }
            smooth(checkpoints.get(part), from, to, visitor);
        }
        return logLikelihood;
    }

    private void makeRoom(int steps) {
        int before = filters.length;
        if (steps > before) {
            filters = Arrays.copyOf(filters, steps);
            predictions = Arrays.copyOf(predictions, steps);
            arrivals = Arrays.copyOf(arrivals, steps);
            for (int step = before; step < steps; step++) {
                filters[step] = new ForwardProbabilities(size);
                predictions[step] = new double[width];
            }
        }
    }

    private @Nullable ForwardProbabilities filter(
            ObservationSequence sequence, IntFunction<Transitions> into, ForwardProbabilities start, int from, int to) {
        ForwardProbabilities last = start;
        for (int first = from; first < to; first += Workspace.AHEAD) {
            int end = Math.min(to, first + Workspace.AHEAD);
            Emission[] emissions =
                    workspace.emitAhead(sequence.rows(), first * sequence.width(), sequence.width(), end - first);
            for (int index = first; index < end; index++) {
                int label = sequence.label(index);
                Emission emission = label == ObservationSequence.UNLABELLED
                        ? emissions[index - first]
                        : workspace.pinned(emissions[index - first], label);
                arrivals[index - from] = into.apply(index);
                if (!filters[index - from].follow(
                        last, arrivals[index - from], emission, predictions[index - from], workspace)) {
                    impossibleAt = index;
                    return null;
                }
                last = filters[index - from];
            }
        }
        return last;
    }

    private void smooth(ForwardProbabilities start, int from, int to, RunVisitor visitor) {
        for (int end = to - from, first; end > 0; end = first) {
            first = startOfRun(end);
            System.arraycopy(carried, 0, posteriors[end - first - 1], 0, width);
            int moves = 0;
            for (int step = end - 1; step >= first; step--) {
                ForwardProbabilities before = step == 0 ? start : filters[step - 1];
                if (before.started()) {
                    double[] earlier = step == first ? carried : posteriors[step - first - 1];
                    stepBack(before, step, posteriors[step - first], earlier, moves++, visitor);
                }
            }
            visitor.visit(from + first, posteriors, end - first);
            visitor.flow(arrivals[first], alphas, ratios, moves);
        }
    }

    /** The events of a run have the same transitions. */
    private int startOfRun(int end) {
        int first = end - 1;
        while (first > Math.max(0, end - RUN) && arrivals[first - 1].equals(arrivals[end - 1])) {
            first--;
        }
        return first;
    }

    private void stepBack(
            ForwardProbabilities before, int step, double[] posterior, double[] earlier, int move, RunVisitor visitor) {
        double[] predicted = predictions[step];
        Transitions transitions = arrivals[step];
        alphas[move] = before.plain(spares[move]);
        Kernels.ACTIVE.divide(posterior, predicted, ForwardProbabilities.SAFE, ratios[move]);
        transitions.backward(ratios[move], earlier);
        Kernels.ACTIVE.multiply(alphas[move], earlier);
        for (int target = 0; !transitions.mixing && target < size; target++) {
            if (predicted[target] < ForwardProbabilities.SAFE && posterior[target] > 0) {
                stepBackInLogs(before, transitions, target, posterior[target], earlier, visitor);
            }
        }
    }

    /** Shares out the probability of a state that the filter had all but ruled out. */
    private void stepBackInLogs(
            ForwardProbabilities before,
            Transitions transitions,
            int target,
            double posterior,
            double[] earlier,
            RunVisitor visitor) {
        double logPredicted = before.logPredicted(target, 0, transitions, workspace);
        int[] sources = transitions.sources(target);
        for (int k = 0; k < sources.length; k++) {
            double logMove = transitions.logMove(target, k);
            if (logMove > NEGATIVE_INFINITY) {
                double expected = posterior * Math.exp(before.logProbability(sources[k]) + logMove - logPredicted);
                earlier[sources[k]] += expected;
                visitor.flow(transitions, sources[k], target, expected);
            }
        }
    }
}
