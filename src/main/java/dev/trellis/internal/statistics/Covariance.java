package dev.trellis.internal.statistics;

import dev.trellis.internal.Limits;
import java.util.Arrays;
import org.hipparchus.exception.MathIllegalArgumentException;
import org.hipparchus.linear.CholeskyDecomposition;
import org.hipparchus.linear.DiagonalMatrix;
import org.hipparchus.linear.EigenDecompositionSymmetric;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;
import org.hipparchus.linear.RealVector;

/** Linear algebra on one covariance matrix. */
public final class Covariance {
    /** A fitted variance, in any direction, is at least this share of the data's own. */
    static final double FLOOR = 1e-9;

    private Covariance() {}

    public static boolean isPositiveDefinite(double[][] matrix) {
        try {
            cholesky(matrix);
            return true;
        } catch (MathIllegalArgumentException e) {
            return false;
        }
    }

    /** The lower triangle L with L L' = matrix. */
    public static RealMatrix cholesky(double[][] matrix) {
        return new CholeskyDecomposition(MatrixUtils.createRealMatrix(matrix), 1e-6, Limits.LEAST_VARIANCE / 2).getL();
    }

    /** The inverse of a lower triangle. */
    public static RealMatrix invert(RealMatrix lower) {
        int size = lower.getRowDimension();
        RealMatrix inverse = MatrixUtils.createRealIdentityMatrix(size);
        for (int c = 0; c < size; c++) {
            RealVector column = inverse.getColumnVector(c);
            MatrixUtils.solveLowerTriangularSystem(lower, column);
            inverse.setColumnVector(c, column);
        }
        return inverse;
    }

    /** The least variance of a field. One that never varies has no scale, and any floor serves alike for all states. */
    public static double floor(double spread) {
        return spread > 0 ? Math.max(FLOOR * spread, Limits.LEAST_VARIANCE) : 1;
    }

    /** Raises the eigenvalues to the floor, which gives the most likely matrix among those that respect it. */
    public static double[][] floored(double[][] matrix, double[] floors, int at) {
        double[] units = new double[matrix.length];
        Arrays.setAll(units, d -> Math.sqrt(floors[at + d]));
        RealMatrix toUnits =
                new DiagonalMatrix(Arrays.stream(units).map(unit -> 1 / unit).toArray());
        RealMatrix scaled =
                symmetric(toUnits.multiply(MatrixUtils.createRealMatrix(matrix)).multiply(toUnits));
        if (isPositiveDefinite(scaled.subtract(MatrixUtils.createRealIdentityMatrix(units.length))
                .getData())) {
            return matrix;
        }
        EigenDecompositionSymmetric eigen = new EigenDecompositionSymmetric(scaled);
        RealMatrix raised = new DiagonalMatrix(Arrays.stream(eigen.getEigenvalues())
                .map(value -> Math.max(value, 1))
                .toArray());
        RealMatrix axes = new DiagonalMatrix(units).multiply(eigen.getV());
        return symmetric(axes.multiply(raised).multiplyTransposed(axes)).getData();
    }

    private static RealMatrix symmetric(RealMatrix matrix) {
        return matrix.add(matrix.transpose()).scalarMultiply(0.5);
    }
}
