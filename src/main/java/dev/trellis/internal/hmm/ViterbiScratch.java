package dev.trellis.internal.hmm;

/**
 * Working arrays for one step of Viterbi.
 *
 * @param best each state's best score after the move
 * @param from each state's best predecessor, as a double so that it can share a vector's mask
 */
public record ViterbiScratch(double[] best, double[] from, int[] sources) {
    public static ViterbiScratch of(int width) {
        return new ViterbiScratch(new double[width], new double[width], new int[width + 1]);
    }
}
