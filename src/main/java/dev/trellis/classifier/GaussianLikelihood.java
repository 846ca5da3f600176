package dev.trellis.classifier;

import dev.trellis.feature.Covariance;
import dev.trellis.feature.Moments;
import java.util.List;

/** Independent normal numbers, with a row for each field. */
final class GaussianLikelihood extends Table implements Likelihood {
    private static final List<String> MEASURES = List.of("counts", "means", "variances");
    private static final double RESCALE = 1e100;

    private final List<String> fields;
    private final int at;
    private Moments byClass;
    private Moments overall;

    // Each field's least variance, or NaN if it is left out of the event in hand.
    private final double[] floors;

    GaussianLikelihood(Input input, int at) {
        super(input.title());
        this.at = at;
        fields = input.fields();
        byClass = empty();
        overall = empty();
        floors = new double[fields.size()];
    }

    private Moments empty() {
        return new Moments(new double[fields.size()][0], false);
    }

    /** Moments cannot be taken away again without loss, so their sum is begun anew when a part of it changes. */
    void clear() {
        byClass = empty();
        overall = empty();
    }

    @Override
    public Table table() {
        return this;
    }

    @Override
    public void learn(Example example, int label, double weight) {
        for (int d = 0; d < floors.length; d++) {
            double value = example.numbers()[at + d];
            if (!Double.isNaN(value)) {
                add(d, label, weight, value, 0);
            }
        }
    }

    private void add(int d, int label, double weight, double mean, double variance) {
        byClass.follow(d, label, weight, mean, variance);
        overall.follow(d, 0, weight, mean, variance);
        touch(d);
    }

    @Override
    public void score(Example example, double smoothing, Scores scores) {
        double[] values = example.numbers();
        for (int d = 0; d < floors.length; d++) {
            double spread = Double.isNaN(values[at + d]) || overall.weight(d, 0) == 0 ? 0 : overall.variance(d, 0);
            floors[d] = spread > 0 ? Covariance.floor(spread) : Double.NaN;
        }
        for (int label = 0; label < scores.classes; label++) {
            score(values, label, scores);
        }
    }

    /** The variances are multiplied together, so that a class needs one root and no logarithm. */
    private void score(double[] values, int label, Scores scores) {
        double distance = 0;
        double variances = 1;
        for (int d = 0; d < floors.length; d++) {
            if (Double.isNaN(floors[d])) {
                continue;
            }
            boolean seen = byClass.weight(d, label) > 0;
            double error = values[at + d] - (seen ? byClass.mean(d, label) : overall.mean(d, 0));
            double own = seen ? byClass.variance(d, label) : overall.variance(d, 0);
            double variance = own > floors[d] ? own : floors[d];
            distance += error * error / variance;
            variances *= variance;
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
        double weight = byClass.weight(row, label);
        return measure == 0 || weight == 0
                ? weight
                : measure == 1 ? byClass.mean(row, label) : byClass.variance(row, label);
    }

    @Override
    void merge(int row, int label, double[] cell, double factor) {
        if (cell[0] * factor > 0) {
            add(row, label, cell[0] * factor, cell[1], cell[2]);
        }
    }

    @Override
    void scale(double factor) {
        byClass.scale(factor);
        overall.scale(factor);
    }
}
