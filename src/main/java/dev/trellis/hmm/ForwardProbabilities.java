package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import java.nio.ByteBuffer;

/**
 * The forward algorithm: each state's probability given the events so far. With transitions A and the event's density b,
 *
 * <pre>alpha'(j) = b(j) sum over i of alpha(i) A(i, j), divided by its sum over j</pre>
 *
 * That sum is the event's probability given those before it.
 *
 * <p>It runs on scaled probabilities. A state too faint for a double is kept as its logarithm, which is negative and
 * so cannot be mistaken for a probability, and only such states pay for logarithms.
 */
final class ForwardProbabilities {
    /** Sums from here up are exact although they leave out the faint states. */
    static final double SAFE = 1e-250;

    private static final double LOG_FAINT = Math.log(1e-280);
    private static final double RESCALE = 1e-100;

    private final int size;
    private final double[] alpha;
    private boolean started;
    private boolean anyFaint;

    // The likelihood is scale * exp(logScale), so that a step needs no logarithm. Likewise the last step's.
    private double scale = 1;
    private double logScale;
    private double step = 1;
    private double logStep;

    ForwardProbabilities(int size) {
        this.size = size;
        alpha = new double[Kernels.padded(size)];
    }

    boolean started() {
        return started;
    }

    double logLikelihood() {
        return logScale + Math.log(scale);
    }

    double surprise() {
        return 0 - (logStep + Math.log(step));
    }

    double probability(int state) {
        return alpha[state] < 0 ? Math.exp(alpha[state]) : alpha[state];
    }

    double logProbability(int state) {
        return alpha[state] < 0 ? alpha[state] : Math.log(alpha[state]);
    }

    int mostProbable() {
        return Probabilities.argMax(alpha, size);
    }

    /** The probabilities with the faint ones as zero: either this filter's own array or the spare one. */
    double[] plain(double[] spare) {
        if (!anyFaint) {
            return alpha;
        }
        for (int i = 0; i < size; i++) {
            spare[i] = Math.max(alpha[i], 0);
        }
        return spare;
    }

    /**
     * Becomes the filter one event after another, which may be this one.
     *
     * @param transitions the moves into the event
     * @param predicted receives each state's probability before the event
     * @return false, with nothing changed, if the event is impossible
     */
    boolean follow(
            ForwardProbabilities before,
            Transitions transitions,
            Emission emission,
            double[] predicted,
            Workspace workspace) {
        if (before.started) {
            transitions.forward(before.plain(workspace.plain), predicted);
        } else {
            System.arraycopy(workspace.hmm.start, 0, predicted, 0, size);
        }
        double[] densities = emission.densities;
        double total = total(predicted, densities);
        if (total < RESCALE || (!transitions.mixing && anyUnsafe(predicted, densities))) {
            return followInLogs(before, transitions, emission, predicted, workspace);
        }
        weigh(predicted, densities, 1 / total);
        anyFaint = false;
        count(before, total, emission.shift);
        return true;
    }

    // Setting up a loop takes longer than three or four states do, so they get straight code here and in weigh.
    private double total(double[] predicted, double[] densities) {
        if (size == 3 || size == 4) {
            return (predicted[0] * densities[0] + predicted[1] * densities[1])
                    + (predicted[2] * densities[2] + (size == 4 ? predicted[3] * densities[3] : 0));
        }
        double total = 0;
        for (int j = 0; j < size; j++) {
            total += predicted[j] * densities[j];
        }
        return total;
    }

    private void weigh(double[] predicted, double[] densities, double factor) {
        if (size == 3 || size == 4) {
            alpha[0] = predicted[0] * densities[0] * factor;
            alpha[1] = predicted[1] * densities[1] * factor;
            alpha[2] = predicted[2] * densities[2] * factor;
            alpha[3] = size == 4 ? predicted[3] * densities[3] * factor : 0;
            return;
        }
        for (int j = 0; j < size; j++) {
            alpha[j] = predicted[j] * densities[j] * factor;
        }
    }

    private boolean anyUnsafe(double[] predicted, double[] densities) {
        for (int j = 0; j < size; j++) {
            if (predicted[j] * densities[j] < SAFE) {
                return true;
            }
        }
        return false;
    }

    private boolean followInLogs(
            ForwardProbabilities before,
            Transitions transitions,
            Emission emission,
            double[] predicted,
            Workspace workspace) {
        double[] next = workspace.next;
        double total = 0;
        for (int j = 0; j < size; j++) {
            next[j] = predicted[j] * emission.densities[j];
            if (next[j] >= SAFE) {
                total += next[j];
            } else {
                double log = emission.logs[j];
                next[j] = log == NEGATIVE_INFINITY
                        ? log
                        : log + before.logPredicted(j, predicted[j], transitions, workspace);
            }
        }
        double logTotal = 0;
        if (total < RESCALE) {
            for (int j = 0; j < size; j++) {
                next[j] = next[j] > 0 ? Math.log(next[j]) : next[j];
            }
            logTotal = Probabilities.logSum(next, size);
            total = 1;
        }
        if (logTotal == NEGATIVE_INFINITY) {
            return false;
        }
        normalise(next, total, logTotal + Math.log(total));
        count(before, total, emission.shift + logTotal);
        return true;
    }

    private void normalise(double[] next, double total, double logTotal) {
        anyFaint = false;
        for (int j = 0; j < size; j++) {
            if (next[j] > 0) {
                alpha[j] = next[j] / total;
            } else {
                setLog(j, next[j] - logTotal);
            }
        }
    }

    private void setLog(int state, double log) {
        alpha[state] = log == NEGATIVE_INFINITY ? 0 : log > LOG_FAINT ? Math.exp(log) : log;
        anyFaint |= alpha[state] < 0;
    }

    /** The logarithm of a state's probability one move on, given its value without the faint states. */
    double logPredicted(int target, double plainly, Transitions transitions, Workspace workspace) {
        if (plainly >= SAFE) {
            return Math.log(plainly);
        }
        if (!started) {
            return workspace.hmm.logStart[target];
        }

        int[] sources = transitions.sources(target);
        int count = 0;
        for (int k = 0; k < sources.length; k++) {
            double move = transitions.logMove(target, k);
            if (alpha[sources[k]] != 0 && move > NEGATIVE_INFINITY) {
                workspace.terms[count++] = logProbability(sources[k]) + move;
            }
        }
        return Probabilities.logSum(workspace.terms, count);
    }

    private void count(ForwardProbabilities before, double total, double logTotal) {
        started = true;
        step = total;
        logStep = logTotal;
        scale = before.scale * total;
        logScale = before.logScale + logTotal;
        if (scale < RESCALE) {
            logScale += Math.log(scale);
            scale = 1;
        }
    }

    /**
     * Gives a state that has underflowed its best path's probability, which is a lower bound. A matrix without zeros
     * lets states underflow because they cannot matter to it, but they may to the model that takes its place.
     */
    void revive(PathScores scores) {
        for (int state = 0; state < size; state++) {
            if (alpha[state] == 0 && scores.alive(state)) {
                setLog(state, Math.min(scores.logProbability(state) - logLikelihood(), LOG_FAINT));
            }
        }
    }

    /** A copy in which state i is this one's state order[i]. */
    ForwardProbabilities reordered(int[] order) {
        ForwardProbabilities copy = copy();
        for (int i = 0; i < size; i++) {
            copy.alpha[i] = alpha[order[i]];
        }
        return copy;
    }

    ForwardProbabilities copy() {
        ForwardProbabilities copy = new ForwardProbabilities(size);
        System.arraycopy(alpha, 0, copy.alpha, 0, size);
        copy.started = started;
        copy.anyFaint = anyFaint;
        copy.scale = scale;
        copy.logScale = logScale;
        return copy;
    }

    void write(Packer out) {
        out.putFlag(started).putDouble(scale).putDouble(logScale).putDoubles(alpha, size);
    }

    static ForwardProbabilities read(ByteBuffer in, int size) {
        ForwardProbabilities filter = new ForwardProbabilities(size);
        filter.started = Packer.flag(in);
        filter.scale = in.getDouble();
        filter.logScale = in.getDouble();
        Packer.doubles(in, filter.alpha, size);
        for (double value : filter.alpha) {
            filter.anyFaint |= value < 0;
        }
        return filter;
    }
}
