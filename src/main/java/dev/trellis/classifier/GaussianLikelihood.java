package dev.trellis.classifier;

import dev.trellis.feature.Covariance;
import dev.trellis.feature.RunningMoments;
import java.util.Arrays;
import java.util.List;

/** Independent normal numbers, with a row for each field. */
final class GaussianLikelihood extends Table implements Likelihood {
    private static final List<String> MEASURES = List.of("counts", "means", "variances");
    private static final double RESCALE = 1e100;

    private final List<String> fields;
    private final int at;
    private RunningMoments[] byClass = {};
    private RunningMoments overall;

    GaussianLikelihood(Input input, int at) {
        super(input.title());
        this.at = at;
        fields = input.fields();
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
    public Table table() {
        return this;
    }

    @Override
    public void learn(Example example, int label, double weight) {
        of(label).add(example.numbers(), at, weight);
        overall.add(example.numbers(), at, weight);
        for (int row = 0; row < fields.size(); row++) {
            if (!Double.isNaN(example.numbers()[at + row])) {
                touch(row);
            }
        }
    }

    @Override
    public void score(Example example, double smoothing, Scores scores) {
        for (int label = 0; label < scores.classes; label++) {
            score(example.numbers(), of(label), label, scores);
        }
    }

    /** The variances are multiplied together, so that a class needs one root and no logarithm. */
    private void score(double[] values, RunningMoments own, int label, Scores scores) {
        double distance = 0;
        double variances = 1;
        for (int d = 0, count = fields.size(); d < count; d++) {
            double spread = overall.variance(d);
            if (spread > 0 && !Double.isNaN(values[at + d])) {
                RunningMoments known = own.weight(d) > 0 ? own : overall;
                double error = values[at + d] - known.mean(d);
                double variance = Covariance.floored(known.variance(d), spread);
                distance += error * error / variance;
                variances *= variance;
                if (variances > RESCALE || variances < 1 / RESCALE) {
                    distance += Math.log(variances);
                    variances = 1;
                }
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
        return 16;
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
        RunningMoments own = of(label);
        return measure == 0 || own.weight(row) == 0
                ? own.weight(row)
                : measure == 1 ? own.mean(row) : own.variance(row);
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
