package dev.trellis.internal.bayes;

import dev.trellis.internal.statistics.Counts;
import java.util.BitSet;
import java.util.List;

/** Counts of symbols by class. */
public final class CountTable extends StatisticsTable {
    private final Dictionary symbols = new Dictionary();
    private final ClassCounts counts = new ClassCounts();
    private final ClassCounts totals = new ClassCounts();
    private final boolean closed;

    /** A table of these rows, or of whatever symbols come if there are none. */
    CountTable(String title, List<String> rows) {
        super(title);
        rows.forEach(symbols::add);
        closed = !rows.isEmpty();
    }

    int find(String symbol) {
        return symbols.find(symbol);
    }

    double count(int row, int label) {
        return counts.get(row, label);
    }

    public double total(int label) {
        return totals.get(0, label);
    }

    /** A row's share of a class, smoothed. A class with nothing to go by gives all rows alike. */
    double probability(int row, int label, double smoothing) {
        return Counts.smoothed(count(row, label), total(label), rows(), smoothing);
    }

    void add(int row, int label, double weight) {
        counts.add(row, label, weight);
        totals.add(0, label, weight);
        touch(row);
    }

    @Override
    int rows() {
        return symbols.size();
    }

    @Override
    String symbol(int row) {
        return symbols.name(row);
    }

    @Override
    int rowOf(String symbol) {
        return closed ? symbols.find(symbol) : symbols.add(symbol);
    }

    @Override
    double get(int measure, int row, int label) {
        return count(row, label);
    }

    @Override
    void merge(int row, int label, double[] cell, double factor) {
        add(row, label, cell[0] * factor);
    }

    @Override
    void scale(double factor) {
        counts.scale(factor);
        totals.scale(factor);
    }

    @Override
    void markClasses(int row, int classes, BitSet marked) {
        if (closed) {
            super.markClasses(row, classes, marked);
        } else {
            counts.markUsed(row, marked);
        }
    }
}
