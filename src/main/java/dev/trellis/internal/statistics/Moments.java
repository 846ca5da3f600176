package dev.trellis.internal.statistics;

import dev.trellis.internal.math.GaussianKernels;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * Weighted first and second moments of some fields, a column for each state. They are taken about a centre
 * near the mean, so that adding 1e8 to every value costs no precision.
 */
public final class Moments implements Statistics {
    /** A weight so small that dividing by it would lose the precision of the sums. */
    public static final double NEGLIGIBLE = 1e-150;

    private final int fields;
    private final double[][] total;
    private final double[][] centre;
    private final double[][] first;
    private final double[][] second;

    /** The products of different fields: the strict lower triangle, row by row. Empty unless covariances are kept. */
    private final double[][] cross;

    private final double[][] single = new double[1][];

    /** Empty moments about the given [field][column] centres. */
    public Moments(double[][] centres, boolean covariances) {
        fields = centres.length;
        int width = centres[0].length;
        centre = Arrays.stream(centres).map(double[]::clone).toArray(double[][]::new);
        total = new double[fields][width];
        first = new double[fields][width];
        second = new double[fields][width];
        cross = new double[covariances ? fields * (fields - 1) / 2 : 0][width];
    }

    /** Counts an event in every column, by weight. Where covariances are kept, no field may be missing. */
    public void add(double[] row, int at, double[] weights) {
        single[0] = weights;
        addAll(row, at, 0, single, 1);
        for (int r = 1, cell = 0; cell < cross.length; r++) {
            for (int c = 0; c < r; c++) {
                GaussianKernels.ACTIVE.addCrossMoment(
                        row[at + r], centre[r], row[at + c], centre[c], weights, cross[cell++]);
            }
        }
    }

    /** Counts some events that lie a stride apart, and nothing towards the covariances. */
    public void addAll(double[] rows, int at, int stride, double[][] weights, int count) {
        for (int d = 0; d < fields; d++) {
            GaussianKernels.ACTIVE.addMoments(
                    rows, at + d, stride, weights, count, centre[d], total[d], first[d], second[d]);
        }
    }

    /** Adds data of known weight, means and covariances to one column. */
    public void add(int column, double weight, double[] means, double[][] covariances) {
        for (int r = 1, cell = 0; cell < cross.length; r++) {
            for (int c = 0; c < r; c++) {
                double product = (means[r] - centre[r][column]) * (means[c] - centre[c][column]);
                cross[cell++][column] += weight * (covariances[r][c] + product);
            }
        }
        for (int d = 0; d < fields; d++) {
            add(d, column, weight, means[d], covariances[d][d]);
        }
    }

    /** Adds data of known weight, mean and variance to one field of one column, and nothing to the covariances. */
    public void add(int field, int column, double weight, double mean, double variance) {
        double error = mean - centre[field][column];
        total[field][column] += weight;
        first[field][column] += weight * error;
        second[field][column] += weight * (variance + error * error);
    }

    public double weight(int field, int column) {
        return total[field][column];
    }

    public double mean(int field, int column) {
        return centre[field][column] + first[field][column] / total[field][column];
    }

    public double variance(int field, int column) {
        double offset = first[field][column];
        double weight = total[field][column];
        return Math.max(0, second[field][column] - offset * (offset / weight)) / weight;
    }

    /** A column's covariance matrix; diagonal unless covariances are kept. */
    public double[][] covariances(int column) {
        double[][] matrix = new double[fields][fields];
        for (int r = 0, cell = 0; r < fields; r++) {
            double weight = total[r][column];
            matrix[r][r] = variance(r, column);
            for (int c = 0; c < r && cell < cross.length; c++) {
                matrix[r][c] = (cross[cell++][column] - first[r][column] * (first[c][column] / weight)) / weight;
                matrix[c][r] = matrix[r][c];
            }
        }
        return matrix;
    }

    @Override
    public void merge(Statistics statistics, double factor) {
        Moments other = (Moments) statistics;
        for (int j = 0; j < total[0].length; j++) {
            for (int r = 0, cell = 0; r < fields; r++) {
                total[r][j] += factor * other.total[r][j];
                first[r][j] += factor * (other.first[r][j] + other.total[r][j] * (other.centre[r][j] - centre[r][j]));
                second[r][j] += factor * (other.second[r][j] + recentring(other, r, r, j));
                for (int c = 0; c < r && cell < cross.length; c++, cell++) {
                    cross[cell][j] += factor * (other.cross[cell][j] + recentring(other, r, c, j));
                }
            }
        }
    }

    /** What the other's sum of products gains when it is taken about these centres. */
    private double recentring(Moments other, int r, int c, int j) {
        double rowShift = other.centre[r][j] - centre[r][j];
        double columnShift = other.centre[c][j] - centre[c][j];
        return rowShift * other.first[c][j]
                + columnShift * other.first[r][j]
                + other.total[r][j] * rowShift * columnShift;
    }

    @Override
    public List<double[]> tables() {
        return Stream.of(total, centre, first, second, cross)
                .flatMap(Arrays::stream)
                .toList();
    }

    @Override
    public void scale(double factor) {
        Stream.of(total, first, second, cross)
                .flatMap(Arrays::stream)
                .forEach(row -> Arrays.setAll(row, j -> row[j] * factor));
    }
}
