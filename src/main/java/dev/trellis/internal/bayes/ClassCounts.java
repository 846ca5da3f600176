package dev.trellis.internal.bayes;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * Weighted counts, a row for each symbol and a column for each class. Both may grow. Among many classes most symbols
 * are seen with few, so such a row holds only those cells.
 */
final class ClassCounts {
    /** Up to so many classes, every row is dense. */
    private static final int FEW_CLASSES = 16;

    /** A row is sparse while it uses at most one in so many columns. */
    private static final int SPARSENESS = 8;

    private static final double[] EMPTY = {};

    private double[] @Nullable [] rows = {};

    /** For a sparse row, the column of each cell, in order. This array ends soon after the last sparse row. */
    private int[] @Nullable [] columns = {};

    private int width;

    double get(int row, int column) {
        double[] cells = cells(row);
        int place = place(row, column);
        return place >= 0 && place < cells.length ? cells[place] : 0;
    }

    /** Adds to one cell, making room for it. */
    void add(int row, int column, double weight) {
        int place = place(row, column);
        if (place < 0 || place >= cells(row).length) {
            makeRoom(row, column);
            place = place(row, column);
        }
        cells(row)[place] += weight;
    }

    private double[] cells(int row) {
        double[] cells = row < rows.length ? rows[row] : null;
        return cells == null ? EMPTY : cells;
    }

    private int @Nullable [] columns(int row) {
        return row < columns.length ? columns[row] : null;
    }

    /** Where a column is among a row's cells. That lies outside them if the row has no such cell. */
    private int place(int row, int column) {
        int[] sparse = columns(row);
        return sparse == null ? column : Arrays.binarySearch(sparse, column);
    }

    private void makeRoom(int row, int column) {
        width = Math.max(width, column + 1);
        rows = reaching(rows, row);
        if (width <= FEW_CLASSES) {
            rows[row] = Arrays.copyOf(cells(row), width);
            return;
        }
        BitSet used = new BitSet();
        used.set(column);
        markUsed(row, used);
        int[] sparse = used.cardinality() * SPARSENESS <= width ? used.stream().toArray() : null;
        double[] cells = new double[sparse == null ? width : sparse.length];
        Arrays.setAll(cells, place -> get(row, sparse == null ? place : sparse[place]));
        rows[row] = cells;
        columns = reaching(columns, row);
        columns[row] = sparse;
    }

    private static <T extends @Nullable Object> T[] reaching(T[] array, int index) {
        return index < array.length ? array : Arrays.copyOf(array, index + 1 + index / 2);
    }

    /** Sets the bit of each column in which a row is not zero. */
    void markUsed(int row, BitSet used) {
        double[] cells = cells(row);
        int[] sparse = columns(row);
        for (int place = 0; place < cells.length; place++) {
            if (cells[place] != 0) {
                used.set(sparse == null ? place : sparse[place]);
            }
        }
    }

    /** Every count that is not zero, among some that are. */
    DoubleStream values() {
        return Arrays.stream(rows).filter(Objects::nonNull).flatMapToDouble(Arrays::stream);
    }

    void scale(double factor) {
        for (int row = 0; row < rows.length; row++) {
            double[] cells = cells(row);
            Arrays.setAll(cells, place -> cells[place] * factor);
        }
    }
}
