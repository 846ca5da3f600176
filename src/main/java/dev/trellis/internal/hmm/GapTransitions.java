package dev.trellis.internal.hmm;

import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Matrices;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The matrix for one gap between events. It may serve only once, so it prepares nothing that it is not asked for. */
final class GapTransitions extends Transitions {
    /** Which of the model's matrices it is a power of. */
    final int table;

    /** The number of steps, or under rates the time. */
    final double gap;

    private final int[] everyState;
    private final Supplier<double[][]> logs;
    private double @Nullable [][] logRows;
    private double[] logStay = {};
    private double @Nullable [][] columns;

    /** Takes the numbers of all states in order. */
    GapTransitions(MatrixPowers.Power power, int table, double gap, int[] everyState) {
        super(power.rows(), false);
        logs = power.logs();
        this.table = table;
        this.gap = gap;
        this.everyState = everyState;
    }

    private double[][] logRows() {
        if (logRows == null) {
            logRows = logs.get();
            logStay = new double[matrix[0].length];
            for (int i = 0; i < size; i++) {
                logStay[i] = logRows[i][i];
            }
        }
        return logRows;
    }

    @Override
    public void forward(double[] weights, double[] out) {
        Kernels.ACTIVE.combine(weights, matrix, size, out);
    }

    @Override
    public void backward(double[] weights, double[] out) {
        if (columns == null) {
            columns = Matrices.transposed(matrix);
        }
        Kernels.ACTIVE.combine(weights, columns, size, out);
    }

    @Override
    void pair(double[][] before, double[][] after, int count, double[][] into) {
        Kernels.ACTIVE.addOuter(before, after, count, into);
    }

    @Override
    void maximise(double[] scores, int leader, ViterbiScratch scratch) {
        double[][] rows = logRows();
        Kernels.ACTIVE.maximise(scores, logStay, rows, everyState, size, scratch.best(), scratch.from());
    }

    @Override
    public int[] sources(int target) {
        return everyState;
    }

    @Override
    public double logMove(int target, int place) {
        return logRows()[place][target];
    }

    @Override
    public long work() {
        return (long) size * size;
    }
}
