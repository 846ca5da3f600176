package dev.trellis.feature;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;

/** One field that holds one of some symbols. */
public final class Categorical implements Feature {
    private final Field field;
    private final double[][] probabilities;
    private final double[][] logs;

    /** Takes probabilities as [state][symbol]. */
    public Categorical(String field, Symbols symbols, double[][] probabilities) {
        this.field = new Field(field, Field.Kind.SYMBOL, symbols);
        this.probabilities = probabilities;
        logs = Kernels.byColumn(probabilities, Math::log);
    }

    public Symbols symbols() {
        return field.symbols();
    }

    public double[][] probabilities() {
        return probabilities;
    }

    @Override
    public List<Field> fields() {
        return List.of(field);
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        if (!Double.isNaN(row[at])) {
            Kernels.ACTIVE.addScaled(1, logs[(int) row[at]], out);
        }
    }

    @Override
    public Statistics statistics() {
        return new Counts(logs.length, logs[0].length);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        if (!Double.isNaN(row[at])) {
            ((Counts) into).add((int) row[at], 1, weights);
        }
    }

    @Override
    public Statistics expected() {
        return Counts.of(probabilities);
    }

    @Override
    public Feature fit(Statistics statistics, double[] spread, int at) {
        return new Categorical(field.name(), symbols(), Tables.distributions((Counts) statistics, probabilities));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        row[at] = Probabilities.draw(probabilities[state], random);
    }

    @Override
    public int parameters() {
        return logs.length - 1;
    }
}
