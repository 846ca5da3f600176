package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.stream.IntStream;

/** A sparse or banded matrix, kept as a flat list of its non-zeros. */
final class SparseTransitions extends Transitions {
    // The moves to another state, by source and then by target. Neighbours in the list do not wait for each other.
    private final int[] froms;
    private final int[] tos;
    private final double[] moves;
    private final double[] logMoves;

    private final double[] stay;
    private final double[] logStay;

    // By target, for the few states that need logarithms.
    private final int[][] sources;
    private final double[][] logArrivals;

    SparseTransitions(double[][] matrix, boolean mixing) {
        super(matrix, mixing);
        int[] cells = IntStream.range(0, size * size)
                .filter(cell -> cell / size != cell % size && matrix[cell / size][cell % size] > 0)
                .toArray();
        froms = Arrays.stream(cells).map(cell -> cell / size).toArray();
        tos = Arrays.stream(cells).map(cell -> cell % size).toArray();
        moves = Arrays.stream(cells)
                .mapToDouble(cell -> matrix[cell / size][cell % size])
                .toArray();
        logMoves = Arrays.stream(moves).map(Math::log).toArray();
        stay = IntStream.range(0, size).mapToDouble(j -> matrix[j][j]).toArray();
        logStay = Arrays.copyOf(Arrays.stream(stay).map(Math::log).toArray(), Kernels.padded(size));
        sources = IntStream.range(0, size)
                .mapToObj(j ->
                        IntStream.range(0, size).filter(i -> matrix[i][j] > 0).toArray())
                .toArray(int[][]::new);
        logArrivals = IntStream.range(0, size)
                .mapToObj(j -> Arrays.stream(sources[j])
                        .mapToDouble(i -> Math.log(matrix[i][j]))
                        .toArray())
                .toArray(double[][]::new);
    }

    @Override
    public long work() {
        return size + 2L * moves.length;
    }

    @Override
    public void forward(double[] weights, double[] out) {
        spread(weights, froms, tos, out);
    }

    @Override
    public void backward(double[] weights, double[] out) {
        spread(weights, tos, froms, out);
    }

    private void spread(double[] weights, int[] givers, int[] takers, double[] out) {
        for (int j = 0; j < size; j++) {
            out[j] = weights[j] * stay[j];
        }
        for (int move = 0; move < moves.length; move++) {
            out[takers[move]] += weights[givers[move]] * moves[move];
        }
    }

    @Override
    void pair(double[][] before, double[][] after, int count, double[][] into) {
        for (int t = 0; t < count; t++) {
            pair(before[t], after[t], into);
        }
    }

    private void pair(double[] before, double[] after, double[][] into) {
        for (int j = 0; j < size; j++) {
            into[j][j] += before[j] * after[j];
        }
        for (int move = 0; move < moves.length; move++) {
            into[froms[move]][tos[move]] += before[froms[move]] * after[tos[move]];
        }
    }

    @Override
    void maximise(double[] scores, int leader, ViterbiScratch scratch) {
        double[] best = scratch.best();
        double[] from = scratch.from();
        int[] winners = scratch.sources();
        for (int j = 0; j < size; j++) {
            best[j] = scores[j] + logStay[j];
            winners[j] = j;
        }
        for (int move = 0; move < logMoves.length; move++) {
            int target = tos[move];
            double score = scores[froms[move]] + logMoves[move];
            // By the sign bit, because a branch here is taken at random. Between two dead paths either choice will do.
            int wins = (int) (Double.doubleToRawLongBits(best[target] - score) >> 63);
            winners[target] ^= (winners[target] ^ froms[move]) & wins;
            best[target] = Math.max(best[target], score);
        }
        for (int j = 0; j < size; j++) {
            from[j] = winners[j];
        }
    }

    @Override
    public int[] sources(int target) {
        return sources[target];
    }

    @Override
    public double logMove(int target, int place) {
        return logArrivals[target][place];
    }
}
