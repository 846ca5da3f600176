package dev.trellis.internal.bayes;

import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Learned numbers with a row for each symbol and a column for each class. It notes which of its pages have changed. */
abstract class StatisticsTable {
    static final List<String> COUNTS = List.of("counts");

    final String title;
    final BitSet changed = new BitSet();

    StatisticsTable(String title) {
        this.title = title;
    }

    /** The names of a cell's numbers. The first is its weight. */
    List<String> measures() {
        return COUNTS;
    }

    /** How many rows make a page. With a shard's most classes, one must still fit a Kafka record. */
    int pageRows() {
        return 32;
    }

    abstract int rows();

    abstract String symbol(int row);

    /** A symbol's row, which is added if it is new; -1 if this table can have no such row. */
    abstract int rowOf(String symbol);

    abstract double get(int measure, int row, int label);

    /** Adds another table's cell, with its weight multiplied by a factor. */
    abstract void merge(int row, int label, double[] cell, double factor);

    abstract void scale(double factor);

    /** Sets the bits of the classes that a row is stored with. Those that it has no count of may be left out. */
    void markClasses(int row, int classes, BitSet marked) {
        marked.set(0, classes);
    }

    final int pages() {
        return (rows() + pageRows() - 1) / pageRows();
    }

    final int[] rowsOf(int page) {
        return IntStream.range(page * pageRows(), Math.min(rows(), (page + 1) * pageRows()))
                .toArray();
    }

    final void touch(int row) {
        changed.set(row / pageRows());
    }
}
