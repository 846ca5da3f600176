package dev.trellis.internal.bayes;

import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** The likelihood of an event when each field has at most one parent field. Missing fields are summed out exactly. */
public final class TreeLikelihood {
    private final Pairs pairs;
    private final int[] parents;
    private final int[] values;
    private final double smoothing;

    /** The fields, each before its parent. */
    private final int[] upwards;

    /**
     * Prepares for one event.
     *
     * @param parents each field's parent, or -1
     * @param values each field's symbol, or -1
     */
    public TreeLikelihood(Pairs pairs, int[] parents, int[] values, double smoothing) {
        this.pairs = pairs;
        this.parents = parents;
        this.values = values;
        this.smoothing = smoothing;
        int[] depths = new int[parents.length];
        upwards = new int[parents.length];
        for (int field = 0; field < parents.length; field++) {
            upwards[field] = field;
            for (int above = parents[field]; above >= 0; above = parents[above]) {
                depths[field]++;
            }
        }
        IntArrays.mergeSort(upwards, (one, other) -> depths[other] - depths[one]);
    }

    public void score(ClassScores scores) {
        for (int label = 0; label < scores.classes; label++) {
            // For a missing field, the likelihood of what is known below it, by its value. Null if nothing is.
            double[] @Nullable [] below = new double[parents.length][];
            for (int field : upwards) {
                if (values[field] >= 0 || below[field] != null) {
                    passUp(field, below, label, scores);
                }
            }
        }
    }

    private void passUp(int field, double[] @Nullable [] below, int label, ClassScores scores) {
        int parent = parents[field];
        double[] own = below[field];
        if (parent < 0 || pairs.singles[parent].rows() == 0) {
            scores.multiply(
                    label, expect(field, own, value -> pairs.singles[field].probability(value, label, smoothing)));
        } else if (values[parent] >= 0) {
            scores.multiply(label, expect(field, own, value -> given(field, value, values[parent], label)));
        } else {
            double[] message = own == null ? ofValue(field, label) : ofAnyValue(field, own, label);
            double[] others = below[parent];
            for (int value = 0; others != null && value < message.length; value++) {
                message[value] *= others[value];
            }
            scores.multiply(label, Probabilities.normalise(message));
            below[parent] = message;
        }
    }

    private double expect(int field, double @Nullable [] own, IntToDoubleFunction probability) {
        if (own == null) {
            return probability.applyAsDouble(values[field]);
        }
        double sum = 0;
        for (int value = 0; value < own.length; value++) {
            sum += probability.applyAsDouble(value) * own[value];
        }
        return sum;
    }

    private int parentSide(int field) {
        return parents[field] < field ? 0 : 1;
    }

    private double given(int field, int value, int parentValue, int label) {
        PairTable table = pairs.of(field, parents[field]);
        int side = parentSide(field);
        return Counts.smoothed(
                table.count(side, parentValue, value, label),
                table.margin(side, parentValue, label),
                pairs.singles[field].rows(),
                smoothing);
    }

    private double[] ofValue(int field, int label) {
        double[] message = new double[pairs.singles[parents[field]].rows()];
        Arrays.setAll(message, parentValue -> given(field, values[field], parentValue, label));
        return message;
    }

    /** Visits only the pairs that have been seen. The field's own likelihoods sum to 1, or are all zero. */
    private double[] ofAnyValue(int field, double[] own, int label) {
        PairTable table = pairs.of(field, parents[field]);
        int side = parentSide(field);
        double[] message = new double[pairs.singles[parents[field]].rows()];
        for (int row = 0; row < table.rows(); row++) {
            message[table.value(row, side)] += table.get(0, row, label) * own[table.value(row, 1 - side)];
        }
        Arrays.setAll(
                message,
                parentValue -> Counts.smoothed(
                        message[parentValue], table.margin(side, parentValue, label), own.length, smoothing));
        return message;
    }
}
