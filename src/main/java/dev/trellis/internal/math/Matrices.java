package dev.trellis.internal.math;

import static java.lang.Double.NEGATIVE_INFINITY;

import java.util.Arrays;

/** Square matrices as rows that are padded for the kernels, so that products have the same bits at every vector width. */
public final class Matrices {
    private Matrices() {}

    public static double[][] zeros(int size) {
        return new double[size][Kernels.padded(size)];
    }

    public static double[][] identity(int size) {
        double[][] identity = zeros(size);
        for (int i = 0; i < size; i++) {
            identity[i][i] = 1;
        }
        return identity;
    }

    public static double[][] padded(double[][] matrix) {
        return resized(matrix, Kernels.padded(matrix.length));
    }

    public static double[][] unpadded(double[][] matrix) {
        return resized(matrix, matrix.length);
    }

    private static double[][] resized(double[][] matrix, int width) {
        return Arrays.stream(matrix).map(row -> Arrays.copyOf(row, width)).toArray(double[][]::new);
    }

    public static double[] times(double[] row, double[][] matrix) {
        double[] product = new double[matrix[0].length];
        Kernels.ACTIVE.combine(row, matrix, matrix.length, product);
        return product;
    }

    public static double[][] times(double[][] left, double[][] right) {
        double[][] product = new double[left.length][];
        for (int i = 0; i < left.length; i++) {
            product[i] = times(left[i], right);
        }
        return product;
    }

    public static double[][] logarithms(double[][] matrix) {
        double[][] logs = zeros(matrix.length);
        for (int i = 0; i < matrix.length; i++) {
            Kernels.ACTIVE.logarithm(matrix[i], 0, logs[i]);
            for (int j = 0; j < matrix[i].length; j++) {
                // The kernel takes neither zeros nor subnormal numbers.
                if (matrix[i][j] < Double.MIN_NORMAL) {
                    logs[i][j] = matrix[i][j] == 0 ? NEGATIVE_INFINITY : Math.log(matrix[i][j]);
                }
            }
        }
        return logs;
    }

    /** The logarithms of a product. Only its entries below a bound are summed anew, from the logarithms of its factors. */
    public static double[][] logTimes(double[][] left, double[][] right, double[][] product, double bound) {
        double[][] logs = logarithms(product);
        double[][] columns = transposed(right);
        double[] terms = new double[left.length];
        for (int i = 0; i < left.length; i++) {
            for (int j = 0; j < left.length; j++) {
                if (product[i][j] < bound) {
                    for (int k = 0; k < terms.length; k++) {
                        terms[k] = left[i][k] + columns[j][k];
                    }
                    logs[i][j] = Probabilities.logSum(terms, terms.length);
                }
            }
        }
        return logs;
    }

    public static double[][] transposed(double[][] matrix) {
        double[][] transposed = zeros(matrix.length);
        for (int i = 0; i < matrix.length; i++) {
            for (int j = 0; j < matrix.length; j++) {
                transposed[j][i] = matrix[i][j];
            }
        }
        return transposed;
    }

    /** Adds left' right to a matrix. */
    public static void addTransposedTimes(double[][] left, double[][] right, double[][] into) {
        Kernels.ACTIVE.addOuter(left, right, left.length, into);
    }

    public static void add(double[][] matrix, double[][] into) {
        for (int i = 0; i < matrix.length; i++) {
            Kernels.ACTIVE.addScaled(1, matrix[i], into[i]);
        }
    }
}
