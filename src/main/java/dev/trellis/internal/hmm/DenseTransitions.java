package dev.trellis.internal.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A matrix kept as whole rows, which the kernels run along. */
sealed class DenseTransitions extends Transitions permits SmallTransitions {
    /** With so few states, trying every source costs less than choosing among them. */
    private static final int UNPRUNED = 8;

    private final double[][] rows;
    private final double[][] logRows;
    private final double[] logStay;
    private final int[] everyState;
    private final AtomicReferenceArray<double @Nullable []> gains;
    private volatile double @Nullable [][] columns;

    DenseTransitions(double[][] matrix, boolean mixing) {
        super(matrix, mixing);
        int width = Kernels.padded(size);
        rows = new double[size][];
        logRows = new double[size][];
        logStay = new double[width];
        for (int i = 0; i < size; i++) {
            rows[i] = matrix[i].length == width ? matrix[i] : Arrays.copyOf(matrix[i], width);
            logRows[i] = Arrays.stream(rows[i]).map(Math::log).toArray();
            logStay[i] = logRows[i][i];
        }
        everyState = IntStream.range(0, size).toArray();
        gains = new AtomicReferenceArray<>(size);
    }

    @Override
    public long work() {
        return (long) size * size;
    }

    @Override
    public void forward(double[] weights, double[] out) {
        Kernels.ACTIVE.combine(weights, rows, size, out);
    }

    @Override
    public void backward(double[] weights, double[] out) {
        double[][] transposed = columns;
        if (transposed == null) {
            transposed = Kernels.byColumn(rows, p -> p);
            columns = transposed;
        }
        Kernels.ACTIVE.combine(weights, transposed, size, out);
    }

    @Override
    void pair(double[][] before, double[][] after, int count, double[][] into) {
        Kernels.ACTIVE.addOuter(before, after, count, into);
    }

    @Override
    void maximise(double[] scores, int leader, ViterbiScratch scratch) {
        boolean pruned = size > UNPRUNED;
        int count = pruned ? contenders(scores, leader, scratch.sources()) : size;
        Kernels.ACTIVE.maximise(
                scores,
                logStay,
                logRows,
                pruned ? scratch.sources() : everyState,
                count,
                scratch.best(),
                scratch.from());
    }

    /** Lists the sources that could beat the leader on a move to some other state. The rest cannot change any path. */
    private int contenders(double[] scores, int leader, int[] sources) {
        double[] gain = gainsOver(leader);
        // The margin keeps a source that rounding alone would put behind.
        double bar = scores[leader] - 1e-9 * (1 + Math.abs(scores[leader]));
        int count = 0;
        for (int i = 0; i < size; i++) {
            sources[count] = i;
            // The sign bit, because a branch here is taken at random.
            count += (int) (Double.doubleToRawLongBits(bar - (scores[i] + gain[i])) >>> 63);
        }
        return count;
    }

    /** For each source, the most by which one of its moves to another state beats the leader's move there. */
    private double[] gainsOver(int leader) {
        double[] gain = gains.get(leader);
        if (gain == null) {
            gain = new double[size];
            Arrays.setAll(gain, source -> source == leader ? 0 : gain(source, leader));
            gains.set(leader, gain);
        }
        return gain;
    }

    private double gain(int source, int leader) {
        double[] own = logRows[source];
        double[] leaders = logRows[leader];
        double most = NEGATIVE_INFINITY;
        for (int j = 0; j < size; j++) {
            if (own[j] - leaders[j] > most && j != source) {
                most = own[j] - leaders[j];
            }
        }
        return Math.min(most, Double.MAX_VALUE);
    }

    @Override
    public int[] sources(int target) {
        return everyState;
    }

    @Override
    public double logMove(int target, int place) {
        return logRows[place][target];
    }
}
