package dev.trellis.hmm;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A sparse or banded matrix, kept as the non-zeros of each column. */
final class SparseTransitions extends Transitions {
    private final int[][] sources;
    private final double[][] moves;
    private final double[][] logMoves;
    private final double[] logStay;

    SparseTransitions(double[][] matrix) {
        super(matrix);
        sources = new int[size][];
        moves = new double[size][];
        logMoves = new double[size][];
        logStay = new double[size];
        for (int j = 0; j < size; j++) {
            int target = j;
            sources[j] =
                    IntStream.range(0, size).filter(i -> matrix[i][target] > 0).toArray();
            moves[j] = Arrays.stream(sources[j])
                    .mapToDouble(i -> matrix[i][target])
                    .toArray();
            logMoves[j] = Arrays.stream(moves[j]).map(Math::log).toArray();
            logStay[j] = Math.log(matrix[j][j]);
        }
    }

    @Override
    void forward(double[] weights, double[] out) {
        for (int j = 0; j < size; j++) {
            int[] from = sources[j];
            double sum = 0;
            for (int k = 0; k < from.length; k++) {
                sum += weights[from[k]] * moves[j][k];
            }
            out[j] = sum;
        }
    }

    @Override
    void backward(double[] weights, double[] out) {
        Arrays.fill(out, 0);
        for (int j = 0; j < size; j++) {
            int[] from = sources[j];
            for (int k = 0; k < from.length; k++) {
                out[from[k]] += weights[j] * moves[j][k];
            }
        }
    }

    @Override
    void pair(double[] before, double[] after, double[][] into) {
        for (int j = 0; j < size; j++) {
            for (int i : sources[j]) {
                into[i][j] += before[i] * after[j];
            }
        }
    }

    @Override
    void maximise(double[] scores, int leader, Workspace workspace) {
        for (int j = 0; j < size; j++) {
            int[] from = sources[j];
            double top = scores[j] + logStay[j];
            int winner = j;
            for (int k = 0; k < from.length; k++) {
                double score = scores[from[k]] + logMoves[j][k];
                if (score > top) {
                    top = score;
                    winner = from[k];
                }
            }
            workspace.best[j] = top;
            workspace.from[j] = winner;
        }
    }

    @Override
    int[] sources(int target) {
        return sources[target];
    }

    @Override
    double logMove(int target, int place) {
        return logMoves[target][place];
    }
}
