package dev.trellis.internal.bayes;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Counts of two categorical fields together, over the events that had both. */
final class PairTable extends StatisticsTable {
    private static final Pattern SYMBOL = Pattern.compile("(?s)((?:[^\\\\|]|\\\\.)*+)\\|(.*)");

    /** Each side's own table, which numbers its symbols. */
    private final CountTable[] sides;

    private final Long2IntOpenHashMap rows = new Long2IntOpenHashMap();
    private final LongArrayList pairs = new LongArrayList();
    private final ClassCounts joint = new ClassCounts();
    private final ClassCounts[] margins = {new ClassCounts(), new ClassCounts()};
    private final ClassCounts totals = new ClassCounts();
    private double weight;

    /** The conditional mutual information times the weight. It is kept up to date once it has been asked for. */
    private double information = Double.NaN;

    PairTable(String title, CountTable left, CountTable right) {
        super(title);
        sides = new CountTable[] {left, right};
        rows.defaultReturnValue(-1);
    }

    private static long pair(int left, int right) {
        return (long) left << Integer.SIZE | right;
    }

    /** The symbol that a row has on one side, 0 or 1. */
    int value(int row, int side) {
        return (int) (pairs.getLong(row) >> (side == 0 ? Integer.SIZE : 0));
    }

    /** The row of two symbols, which is added if it is new and there is room; else -1. */
    int rowOf(int left, int right, int limit) {
        int row = rows.get(pair(left, right));
        if (row < 0 && pairs.size() < limit) {
            row = pairs.size();
            rows.put(pair(left, right), row);
            pairs.add(pair(left, right));
        }
        return row;
    }

    /** The count of a value on the parent's side together with one on the other. */
    double count(int parentSide, int parent, int child, int label) {
        int row = rows.get(parentSide == 0 ? pair(parent, child) : pair(child, parent));
        return row < 0 ? 0 : joint.get(row, label);
    }

    double margin(int side, int value, int label) {
        return margins[side].get(value, label);
    }

    void add(int row, int label, double amount) {
        if (!Double.isNaN(information)) {
            information += growth(joint.get(row, label), amount)
                    + growth(totals.get(0, label), amount)
                    - growth(margin(0, value(row, 0), label), amount)
                    - growth(margin(1, value(row, 1), label), amount);
        }
        joint.add(row, label, amount);
        margins[0].add(value(row, 0), label, amount);
        margins[1].add(value(row, 1), label, amount);
        totals.add(0, label, amount);
        weight += amount;
        touch(row);
    }

    private static double growth(double count, double amount) {
        return timesLog(count + amount) - timesLog(count);
    }

    private static double timesLog(double count) {
        return count > 0 ? count * Math.log(count) : 0;
    }

    private static double timesLog(ClassCounts counts) {
        return counts.values().map(PairTable::timesLog).sum();
    }

    /** I(left; right | class), from unsmoothed counts. */
    double information() {
        if (Double.isNaN(information)) {
            information = timesLog(joint) + timesLog(totals) - timesLog(margins[0]) - timesLog(margins[1]);
        }
        return weight > 0 ? information / weight : 0;
    }

    @Override
    int rows() {
        return pairs.size();
    }

    @Override
    String symbol(int row) {
        return sides[0].symbol(value(row, 0)).replace("\\", "\\\\").replace("|", "\\|") + "|"
                + sides[1].symbol(value(row, 1));
    }

    @Override
    int rowOf(String symbol) {
        Matcher both = SYMBOL.matcher(symbol);
        return both.matches()
                ? rowOf(
                        sides[0].rowOf(both.group(1).replaceAll("(?s)\\\\(.)", "$1")),
                        sides[1].rowOf(both.group(2)),
                        Integer.MAX_VALUE)
                : -1;
    }

    @Override
    double get(int measure, int row, int label) {
        return joint.get(row, label);
    }

    @Override
    void merge(int row, int label, double[] cell, double factor) {
        add(row, label, cell[0] * factor);
    }

    @Override
    void scale(double factor) {
        Stream.of(joint, margins[0], margins[1], totals).forEach(counts -> counts.scale(factor));
        weight *= factor;
        information = Double.NaN;
    }

    @Override
    void markClasses(int row, int classes, BitSet marked) {
        joint.markUsed(row, marked);
    }
}
