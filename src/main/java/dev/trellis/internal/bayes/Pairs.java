package dev.trellis.internal.bayes;

import static java.lang.Double.NEGATIVE_INFINITY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The tables of every two categorical fields. */
public final class Pairs {
    /** Informations closer than this are equal, so that the tree does not depend on the order of rounding. */
    private static final double TIE = 1e-11;

    final CountTable[] singles;
    private final List<PairTable> tables = new ArrayList<>();

    Pairs(List<String> fields, CountTable[] singles) {
        this.singles = singles;
        for (int right = 1; right < singles.length; right++) {
            for (int left = 0; left < right; left++) {
                tables.add(new PairTable(
                        "pair " + fields.get(left) + ", " + fields.get(right), singles[left], singles[right]));
            }
        }
    }

    List<PairTable> tables() {
        return tables;
    }

    /** The table of two fields. The earlier field is its side 0. */
    PairTable of(int one, int other) {
        int right = Math.max(one, other);
        return tables.get(right * (right - 1) / 2 + Math.min(one, other));
    }

    /** Each field's symbol by its number; -1 where it is missing or unknown. */
    public int[] values(Example example) {
        int[] values = new int[singles.length];
        Arrays.setAll(
                values,
                field -> example.has(field)
                        ? singles[field].find(example.symbols().get(field).get(0))
                        : -1);
        return values;
    }

    /** The single tables must have learned the example already. */
    void learn(Example example, int label, double weight, int limit) {
        int[] values = values(example);
        for (int right = 1; right < values.length; right++) {
            for (int left = 0; left < right && values[right] >= 0; left++) {
                PairTable table = of(left, right);
                int row = values[left] < 0 ? -1 : table.rowOf(values[left], values[right], limit);
                if (row >= 0) {
                    table.add(row, label, weight);
                }
            }
        }
    }

    /** Each field's parent in the maximum spanning tree of conditional mutual information, grown from the first field. */
    public int[] tree() {
        int[] parents = new int[singles.length];
        double[] links = new double[singles.length];
        BitSet outside = new BitSet();
        outside.set(1, singles.length);
        Arrays.fill(links, NEGATIVE_INFINITY);
        parents[0] = -1;
        for (int added = 0; !outside.isEmpty(); outside.clear(added)) {
            int next = -1;
            for (int field = outside.nextSetBit(0); field >= 0; field = outside.nextSetBit(field + 1)) {
                double information = of(added, field).information();
                if (information > links[field] + TIE) {
                    links[field] = information;
                    parents[field] = added;
                }
                next = next < 0 || links[field] > links[next] + TIE ? field : next;
            }
            added = next;
        }
        return parents;
    }
}
