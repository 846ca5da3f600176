package dev.trellis.internal.bayes;

import dev.trellis.classifier.Input;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.RunningMoments;
import java.util.Arrays;
import java.util.List;

/** Independent normal numbers, with a row for each field. */
final class GaussianLikelihood extends StatisticsTable implements Likelihood {
    private static final List<String> MEASURES = List.of("counts", "means", "variances");
    private static final double RESCALE = 1e100;
    private static final int PAGE_ROWS = 16;

    private final List<String> fields;
    private final int at;
    private RunningMoments[] byClass = {};
    private RunningMoments overall;

    // Scratch for the kernels, which run across the fields.
    private final double[] values;
    private final double[] deviations;

    GaussianLikelihood(Input input, int at) {
        super(input.title());
        this.at = at;
        fields = input.fields();
        values = new double[Kernels.padded(fields.size())];
        deviations = new double[2 * values.length];
        overall = new RunningMoments(fields.size());
    }

    /** Moments cannot be taken away again without loss, so their sum is begun anew when a part of it changes. */
    void clear() {
        byClass = new RunningMoments[0];
        overall = new RunningMoments(fields.size());
    }

    private RunningMoments of(int label) {
        while (label >= byClass.length) {
            byClass = Arrays.copyOf(byClass, byClass.length + 1);
            byClass[byClass.length - 1] = new RunningMoments(fields.size());
        }
        return byClass[label];
    }

    @Override
    public StatisticsTable table() {
        return this;
    }

    @Override
    public void learn(Example example, int label, double weight) {
        double[] padded = padded(example);
        of(label).add(padded, weight);
        overall.add(padded, weight);
        for (int row = 0; row < fields.size(); row++) {
            if (!Double.isNaN(padded[row])) {
                touch(row);
                // On to the next page.
                row |= PAGE_ROWS - 1;
            }
        }
    }

    @Override
    public void score(Example example, double smoothing, ClassScores scores) {
        double[] padded = padded(example);
        for (int label = 0; label < scores.classes; label++) {
            of(label).deviations(padded, overall, deviations);
            multiplyIn(label, scores);
        }
    }

    private double[] padded(Example example) {
        if (at == 0 && example.numbers().length == values.length) {
            return example.numbers();
        }
        System.arraycopy(example.numbers(), at, values, 0, fields.size());
        return values;
    }

    /** The variances are multiplied together, so that a class needs one root and no logarithm. */
    private void multiplyIn(int label, ClassScores scores) {
        double distance = 0;
        double variances = 1;
        for (int d = 0, count = fields.size(); d < count; d++) {
            distance += deviations[d];
            variances *= deviations[values.length + d];
            if (variances > RESCALE || variances < 1 / RESCALE) {
                distance += Math.log(variances);
                variances = 1;
            }
        }
        scores.addLog(label, -0.5 * distance);
        scores.multiply(label, 1 / Math.sqrt(variances));
    }

    @Override
    List<String> measures() {
        return MEASURES;
    }

    @Override
    int pageRows() {
        return PAGE_ROWS;
    }

    @Override
    int rows() {
        return fields.size();
    }

    @Override
    String symbol(int row) {
        return fields.get(row);
    }

    @Override
    int rowOf(String symbol) {
        return fields.indexOf(symbol);
    }

    @Override
    double get(int measure, int row, int label) {
        double weight = label < byClass.length ? byClass[label].weight(row) : 0;
        return measure == 0 || weight == 0
                ? weight
                : measure == 1 ? byClass[label].mean(row) : byClass[label].variance(row);
    }

    @Override
    void merge(int row, int label, double[] cell, double factor) {
        if (cell[0] * factor > 0) {
            of(label).add(row, cell[0] * factor, cell[1], cell[2]);
            overall.add(row, cell[0] * factor, cell[1], cell[2]);
            touch(row);
        }
    }

    @Override
    void scale(double factor) {
        Arrays.stream(byClass).forEach(own -> own.scale(factor));
        overall.scale(factor);
    }
}
