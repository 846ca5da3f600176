package dev.trellis.feature;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;

/** Independent flags, each with a probability of being set. */
public final class Bernoulli implements Feature {
    private final List<Field> fields;
    private final double[][] probabilities;
    private final double[][] logsOfSet;
    private final double[][] logsOfClear;

    /** Takes probabilities as [state][field]. */
    public Bernoulli(List<String> fields, double[][] probabilities) {
        this.fields = Field.all(fields, Field.Kind.FLAG);
        this.probabilities = probabilities;
        logsOfSet = Kernels.byColumn(probabilities, Math::log);
        logsOfClear = Kernels.byColumn(probabilities, p -> Math.log1p(-p));
    }

    public double[][] probabilities() {
        return probabilities;
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < logsOfSet.length; d++) {
            if (!Double.isNaN(row[at + d])) {
                Kernels.ACTIVE.addScaled(1, row[at + d] == 0 ? logsOfClear[d] : logsOfSet[d], out);
            }
        }
    }

    @Override
    public Statistics statistics() {
        return Tables.sums(probabilities);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Tables.addToSums(row, at, weights, (Counts) into);
    }

    @Override
    public Statistics expected() {
        return Tables.expectedSums(probabilities);
    }

    @Override
    public Feature fit(Statistics statistics, double[] spread, int at) {
        return new Bernoulli(Field.names(fields), Tables.means((Counts) statistics, probabilities));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        for (int d = 0; d < logsOfSet.length; d++) {
            row[at + d] = random.nextDouble() < probabilities[state][d] ? 1 : 0;
        }
    }

    @Override
    public int parameters() {
        return logsOfSet.length;
    }
}
