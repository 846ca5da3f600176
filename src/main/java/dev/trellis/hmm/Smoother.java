package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.math.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Forward-backward: each state's probability at each event, given the whole block. It belongs to one thread.
 *
 * <p>The backward pass works on the filter's probabilities alone, so it needs no emissions and no scaling of its own. A
 * long block is filtered twice, a stretch at a time from checkpoints, so memory grows with the root of its length.
 */
public final class Smoother {
    private static final int STRETCH_CELLS = 1 << 19;

    private final Hmm hmm;
    private final Workspace workspace;
    private final int size;
    private final double[] ratios;
    private double[] posterior;
    private double[] earlier;
    private Filter[] filters = {};
    private double[][] predictions = {};
    private int impossibleAt = -1;

    /** Receives the events' probabilities, from the last to the first. The array is reused. */
    public interface Visitor {
        void visit(int index, double[] probabilities);
    }

    /** Also receives the expected moves between states. */
    interface FlowVisitor extends Visitor {
        /** The move from i to j is expected before[i] A[i][j] after[j] times. */
        void flow(double[] before, double[] after);

        /** One move whose factors would underflow. */
        void flow(int from, int to, double expected);
    }

    public Smoother(Hmm hmm) {
        this.hmm = hmm;
        workspace = new Workspace(hmm);
        size = hmm.size();
        ratios = new double[Kernels.padded(size)];
        posterior = new double[ratios.length];
        earlier = new double[ratios.length];
    }

    /** Where the last block that was refused became impossible. */
    int impossibleAt() {
        return impossibleAt;
    }

    /** Returns the block's log-likelihood; minus infinity, with nothing visited, if it is impossible. Without a visitor that is all it works out. */
    public double smooth(Block block, @Nullable Visitor visitor) {
        int length = block.length();
        int stretch = Math.max(STRETCH_CELLS / Math.max(ratios.length, 8), (int) Math.sqrt(length));
        makeRoom(Math.min(length, stretch));
        List<Filter> checkpoints = new ArrayList<>();
        Filter first = block.before == null ? new Filter(size) : block.before;
        Filter last = first;
        for (int from = 0; from < length; from += stretch) {
            checkpoints.add(from == 0 ? first : last.copy());
            last = filter(block, checkpoints.get(checkpoints.size() - 1), from, Math.min(length, from + stretch));
            if (last == null) {
                return NEGATIVE_INFINITY;
            }
        }
        double logLikelihood = last.logLikelihood() - first.logLikelihood();
        System.arraycopy(last.plain(workspace.plain), 0, posterior, 0, size);
        for (int part = checkpoints.size() - 1; visitor != null && part >= 0; part--) {
            int from = part * stretch;
            int to = Math.min(length, from + stretch);
            if (to < length) {
                filter(block, checkpoints.get(part), from, to);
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
            for (int step = before; step < steps; step++) {
                filters[step] = new Filter(size);
                predictions[step] = new double[ratios.length];
            }
        }
    }

    private @Nullable Filter filter(Block block, Filter start, int from, int to) {
        Filter last = start;
        for (int first = from; first < to; first += Workspace.AHEAD) {
            int end = Math.min(to, first + Workspace.AHEAD);
            Emission[] emissions = workspace.emitAhead(block.rows(), first * block.width(), block.width(), end - first);
            for (int index = first; index < end; index++) {
                int label = block.label(index);
                Emission emission = label == Block.UNLABELLED
                        ? emissions[index - first]
                        : workspace.pinned(emissions[index - first], label);
                if (!filters[index - from].follow(last, emission, predictions[index - from], workspace)) {
                    impossibleAt = index;
                    return null;
                }
                last = filters[index - from];
            }
        }
        return last;
    }

    private void smooth(Filter start, int from, int to, Visitor visitor) {
        FlowVisitor flows = visitor instanceof FlowVisitor counting ? counting : null;
        for (int step = to - from - 1; step >= 0; step--) {
            visitor.visit(from + step, posterior);
            Filter before = step == 0 ? start : filters[step - 1];
            if (before.started()) {
                stepBack(before, predictions[step], flows);
            }
        }
    }

    private void stepBack(Filter before, double[] predicted, @Nullable FlowVisitor flows) {
        double[] alpha = before.plain(workspace.plain);
        Kernels.ACTIVE.divide(posterior, predicted, Filter.SAFE, ratios);
        hmm.transitions.backward(ratios, earlier);
        Kernels.ACTIVE.multiply(alpha, earlier);
        if (flows != null) {
            flows.flow(alpha, ratios);
        }
        for (int target = 0; !hmm.transitions.mixing && target < size; target++) {
            if (predicted[target] < Filter.SAFE && posterior[target] > 0) {
                stepBackInLogs(before, target, flows);
            }
        }
        double[] spare = posterior;
        posterior = earlier;
        earlier = spare;
    }

    /** Shares out the probability of a state that the filter had all but ruled out. */
    private void stepBackInLogs(Filter before, int target, @Nullable FlowVisitor flows) {
        double logPredicted = before.logPredicted(target, 0, workspace);
        int[] sources = hmm.transitions.sources(target);
        for (int k = 0; k < sources.length; k++) {
            double logMove = hmm.transitions.logMove(target, k);
            if (logMove > NEGATIVE_INFINITY) {
                double expected =
                        posterior[target] * Math.exp(before.logProbability(sources[k]) + logMove - logPredicted);
                earlier[sources[k]] += expected;
                if (flows != null) {
                    flows.flow(sources[k], target, expected);
                }
            }
        }
    }
}
