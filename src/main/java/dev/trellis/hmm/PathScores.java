package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * Viterbi's recursion: the log probability of the best path into each state. With transitions A and the event's density b,
 *
 * <pre>score'(j) = log b(j) + max over i of (score(i) + log A(i, j))</pre>
 *
 * Scores are kept relative to the leader's, so that they lose no precision as the sequence grows.
 */
final class PathScores {
    private static final double SAME = 1e-9;

    private final int size;
    private final double[] scores;
    private double offset;
    private int leader;

    PathScores(int size) {
        this.size = size;
        scores = new double[Kernels.padded(size)];
    }

    int leader() {
        return leader;
    }

    boolean alive(int state) {
        return scores[state] > NEGATIVE_INFINITY;
    }

    double logProbability(int state) {
        return offset + scores[state];
    }

    void kill(int state) {
        scores[state] = NEGATIVE_INFINITY;
    }

    void start(Emission emission, Hmm hmm) {
        for (int j = 0; j < size; j++) {
            scores[j] = hmm.logStart[j] + emission.logs[j];
        }
        offset = emission.shift;
        leader = Probabilities.argMax(scores, size);
    }

    /** Takes one step, and leaves each state's predecessor in the workspace. */
    void advance(Transitions transitions, Emission emission, Workspace workspace) {
        double top = scores[leader];
        leader = transitions.advance(scores, leader, emission.logs, workspace.viterbi);
        offset += top + emission.shift;
    }

    /** Whether the two differ only by a constant, so that they will make the same choices from now on. */
    boolean parallelTo(PathScores other) {
        for (int j = 0; j < size; j++) {
            double gap = (scores[j] - scores[leader]) - (other.scores[j] - other.scores[other.leader]);
            if (alive(j) != other.alive(j) || Math.abs(gap) > SAME) {
                return false;
            }
        }
        return true;
    }

    /** A copy in which state i is this one's state order[i]. */
    PathScores reordered(int[] order) {
        PathScores copy = new PathScores(size);
        for (int i = 0; i < size; i++) {
            copy.scores[i] = scores[order[i]];
        }
        copy.offset = offset;
        copy.leader = Probabilities.argMax(copy.scores, size);
        return copy;
    }

    PathScores copy() {
        return reordered(IntStream.range(0, size).toArray());
    }

    void write(Packer out) {
        out.putDouble(offset).putDoubles(scores, size);
    }

    static PathScores read(ByteBuffer in, int size) {
        PathScores read = new PathScores(size);
        read.offset = in.getDouble();
        Packer.doubles(in, read.scores, size);
        read.leader = Probabilities.argMax(read.scores, size);
        return read;
    }
}
