package dev.trellis.internal.bayes;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.family.CountFamily;
import dev.trellis.internal.math.Probabilities;
import java.util.ArrayList;
import java.util.List;

/** Each class's joint probability with an event, as a product times an exponential, so that most factors need no logarithm. */
public final class ClassScores implements CountFamily.Scores {
    private static final double RESCALE = 1e100;

    public final int classes;
    private final double[] products;
    private final double[] logs;
    private List<String> ignored = List.of();

    public ClassScores(int classes) {
        this.classes = classes;
        products = new double[classes];
        logs = new double[classes];
        reset();
    }

    public void reset() {
        for (int label = 0; label < classes; label++) {
            products[label] = 1;
            logs[label] = 0;
        }
        ignored = List.of();
    }

    @Override
    public void multiply(int label, double factor) {
        double product = products[label] * factor;
        if (product < 1 / RESCALE || product > RESCALE) {
            logs[label] += Math.log(products[label]) + Math.log(factor);
            product = 1;
        }
        products[label] = product;
    }

    @Override
    public void addLog(int label, double log) {
        logs[label] += log;
    }

    public double log(int label) {
        return logs[label] + Math.log(products[label]);
    }

    public void ignore(String field) {
        ignored = ignored.isEmpty() ? new ArrayList<>() : ignored;
        ignored.add(field);
    }

    public List<String> ignored() {
        return ignored;
    }

    /** The classes' probabilities in a given order; all zero if no class is possible. */
    public double[] probabilities(int[] order) {
        double[] probabilities = new double[classes];
        double top = Probabilities.max(logs, classes);
        for (int i = 0; i < classes && top > NEGATIVE_INFINITY; i++) {
            double behind = logs[order[i]] - top;
            // In halves, because the product may make up for an exponential that alone would underflow.
            double half = behind == 0 ? 1 : Probabilities.exp(behind / 2);
            probabilities[i] = products[order[i]] * half * half;
        }
        Probabilities.normalise(probabilities);
        return probabilities;
    }
}
