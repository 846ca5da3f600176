package dev.trellis.internal.family;

import dev.trellis.internal.math.GaussianKernels;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Covariance;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;

/** What a correlated Gaussian says, in each state, when only some of its fields are present. */
final class Marginal {
    private final int[] present;
    private final double[] logNorms;
    private final double[][] whitening;
    private final RealMatrix[] roots;
    private final RealMatrix[] regressions;
    private final double[][][] doubts;

    Marginal(double[][][] covariances, int[] present) {
        int states = covariances.length;
        this.present = present;
        logNorms = new double[Kernels.padded(states)];
        whitening = new double[present.length * (present.length + 1) / 2][logNorms.length];
        roots = new RealMatrix[states];
        regressions = new RealMatrix[states];
        doubts = new double[states][][];
        for (int state = 0; state < states; state++) {
            prepare(state, MatrixUtils.createRealMatrix(covariances[state]));
        }
    }

    private void prepare(int state, RealMatrix covariance) {
        roots[state] =
                Covariance.cholesky(covariance.getSubMatrix(present, present).getData());
        RealMatrix inverse = Covariance.invert(roots[state]);
        for (int r = 0, cell = 0; r < present.length; r++) {
            logNorms[state] -= Math.log(Math.sqrt(2 * Math.PI) * roots[state].getEntry(r, r));
            for (int c = 0; c <= r; c++) {
                whitening[cell++][state] = inverse.getEntry(r, c) * Math.sqrt(0.5);
            }
        }
        RealMatrix explained = covariance
                .getSubMatrix(IntStream.range(0, covariance.getRowDimension()).toArray(), present)
                .multiplyTransposed(inverse);
        regressions[state] = explained.multiply(inverse);
        doubts[state] =
                covariance.subtract(explained.multiplyTransposed(explained)).getData();
    }

    void addLogDensity(double[] row, int at, double[][] means, double[] out) {
        Kernels.ACTIVE.addScaled(1, logNorms, out);
        GaussianKernels.ACTIVE.subtractWhitened(row, at, present, means, whitening, out);
    }

    /** Every field's expected value, given those present. */
    double[] filled(int state, double[] row, int at, double[] means) {
        double[] errors = new double[present.length];
        Arrays.setAll(errors, i -> row[at + present[i]] - means[present[i]]);
        double[] filled = regressions[state].operate(errors);
        Arrays.setAll(filled, d -> Double.isNaN(row[at + d]) ? means[d] + filled[d] : row[at + d]);
        return filled;
    }

    /** The covariance that remains, given the fields present. */
    double[][] doubt(int state) {
        return doubts[state];
    }

    /** Gives independent standard noise this distribution's covariance. */
    double[] colour(int state, double[] noise) {
        return roots[state].operate(noise);
    }
}
