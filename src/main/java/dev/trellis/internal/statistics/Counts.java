package dev.trellis.internal.statistics;

import dev.trellis.internal.math.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Weighted counts, a row for each symbol and a column for each state or class. Both may grow. */
public final class Counts implements Statistics {
    private final ArrayList<double[]> rows = new ArrayList<>();
    private int width;

    public Counts(int rows, int width) {
        this.width = width;
        for (int i = 0; i < rows; i++) {
            this.rows.add(new double[width]);
        }
    }

    /** The counts of a [column][row] table. */
    public static Counts of(double[][] table) {
        Counts counts = new Counts(0, Kernels.padded(table.length));
        counts.rows.addAll(Arrays.asList(Kernels.byColumn(table, value -> value)));
        return counts;
    }

    public int size() {
        return rows.size();
    }

    public double get(int row, int column) {
        if (row >= rows.size()) {
            return 0;
        }
        double[] cells = rows.get(row);
        return column < cells.length ? cells[column] : 0;
    }

    /** A column's count in every row. */
    public double[] column(int column) {
        double[] values = new double[rows.size()];
        Arrays.setAll(values, row -> get(row, column));
        return values;
    }

    /** Adds to one cell, making room for it. */
    public void add(int row, int column, double weight) {
        width = Math.max(width, column + 1);
        while (rows.size() <= row) {
            rows.add(new double[width]);
        }
        if (column >= rows.get(row).length) {
            rows.set(row, Arrays.copyOf(rows.get(row), width));
        }
        rows.get(row)[column] += weight;
    }

    /** Adds amount * weights to a row. */
    public void add(int row, double amount, double[] weights) {
        Kernels.ACTIVE.addScaled(amount, weights, rows.get(row));
    }

    @Override
    public void merge(Statistics other, double factor) {
        List<double[]> theirs = other.tables();
        for (int row = 0; row < theirs.size(); row++) {
            add(row, factor, theirs.get(row));
        }
    }

    @Override
    public List<double[]> tables() {
        return Collections.unmodifiableList(rows);
    }

    @Override
    public void scale(double factor) {
        rows.forEach(row -> Arrays.setAll(row, column -> row[column] * factor));
    }

    /** Adds values * weights to a row. */
    public void addProducts(int row, double[] values, double[] weights) {
        double[] cells = rows.get(row);
        for (int column = 0; column < cells.length; column++) {
            cells[column] += values[column] * weights[column];
        }
    }

    /** One row's count over another's in a column, or the fallback if the other has next to nothing. */
    public double ratio(int row, int over, int column, double fallback) {
        return get(over, column) > Moments.NEGLIGIBLE ? get(row, column) / get(over, column) : fallback;
    }

    /** A symbol's share of a total, with additive smoothing. With nothing to go by, all symbols are alike. */
    public static double smoothed(double count, double total, int symbols, double smoothing) {
        double all = total + smoothing * symbols;
        return all > 0 ? (count + smoothing) / all : 1.0 / symbols;
    }
}
