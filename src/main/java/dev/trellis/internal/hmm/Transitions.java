package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Kernels;
import java.util.Arrays;

/** The transition matrix, laid out for the recursions. Arrays over states are padded as the kernels ask. */
public abstract sealed class Transitions permits GapTransitions, DenseTransitions, SparseTransitions {
    /** With no move less likely than this, a state that underflows cannot affect the next step. */
    private static final double MIXING = 1e-30;

    /** Below this share of non-zeros, visiting them one by one beats vectors over whole rows. */
    private static final double SPARSE = 0.125;

    private static final int FEW_STATES = 16;

    final int size;

    /** Whether every move is possible, now and at whatever step comes next, so that a state whose probability underflows cannot matter. */
    public final boolean mixing;

    final double[][] matrix;

    Transitions(double[][] matrix, boolean mixing) {
        this.matrix = matrix;
        size = matrix.length;
        this.mixing = mixing;
    }

    /** Its rows, which may be padded and must not be changed. */
    public double[][] matrix() {
        return matrix;
    }

    static boolean isMixing(double[][] matrix) {
        return Arrays.stream(matrix).flatMapToDouble(Arrays::stream).allMatch(p -> p >= MIXING);
    }

    /** Takes rows that are distributions, and keeps them. */
    static Transitions of(double[][] matrix, boolean mixing) {
        int size = matrix.length;
        if (size > 1 && size <= SmallTransitions.MOST_STATES) {
            return new SmallTransitions(matrix, mixing);
        }
        long nonZeros = Arrays.stream(matrix)
                .flatMapToDouble(Arrays::stream)
                .filter(p -> p > 0)
                .count();
        return size > FEW_STATES && nonZeros < SPARSE * size * size
                ? new SparseTransitions(matrix, mixing)
                : new DenseTransitions(matrix, mixing);
    }

    /** The multiplications that {@link #forward} takes, or as many as take the same time. */
    public abstract long work();

    /** Sets out[j] to the sum over i of weights[i] A[i][j]. */
    public abstract void forward(double[] weights, double[] out);

    /** Sets out[i] to the sum over j of A[i][j] weights[j]. */
    public abstract void backward(double[] weights, double[] out);

    /** For each t below count, adds before[t][i] after[t][j] to into[i][j], at least wherever A[i][j] is not zero. */
    abstract void pair(double[][] before, double[][] after, int count, double[][] into);

    /**
     * Leaves in the scratch each state's best score after one move, and where it came from. Staying wins a tie, then
     * the lower state.
     *
     * @param leader a state with the highest score
     */
    abstract void maximise(double[] scores, int leader, ViterbiScratch scratch);

    /** One whole step of Viterbi, in place, with scores taken relative to the old leader's. Returns the new leader. */
    public int advance(double[] scores, int leader, double[] logs, ViterbiScratch scratch) {
        maximise(scores, leader, scratch);
        return Kernels.ACTIVE.score(scratch.best(), scores[leader], logs, size, scores);
    }

    /** The states that may lead to a target, in order. */
    public abstract int[] sources(int target);

    /** The logarithm of the move to a target from the source at this place in {@link #sources}. */
    public abstract double logMove(int target, int place);
}
