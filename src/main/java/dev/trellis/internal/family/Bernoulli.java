package dev.trellis.internal.family;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;

/** Independent flags, each with a probability of being set. */
final class Bernoulli implements Density {
    static final Family FAMILY = new Family(
            "bernoulli",
            List.of("probabilities"),
            in -> new Bernoulli(in.fields(), in.table("probabilities", 0, 1)),
            Bernoulli::guesses);

    private final List<Field> fields;
    private final double[][] probabilities;
    private final double[][] logsOfSet;
    private final double[][] logsOfClear;

    /** Takes probabilities as [state][field]. */
    Bernoulli(List<String> fields, double[][] probabilities) {
        this.fields = Field.all(fields, Field.Kind.FLAG);
        this.probabilities = probabilities;
        logsOfSet = Kernels.byColumn(probabilities, Math::log);
        logsOfClear = Kernels.byColumn(probabilities, p -> Math.log1p(-p));
    }

    private static List<Density> guesses(Sample sample) {
        double set = sample.share(value -> value == 1) * sample.size();
        return sample.field().kind() != Field.Kind.FLAG
                ? List.of()
                : List.of(new Bernoulli(sample.names(), Tables.one((set + 0.5) / (sample.size() + 1))));
    }

    static void score(double flag, CountFamily.Sums sums, int label, CountFamily.Scores scores) {
        scores.multiply(
                label,
                Counts.smoothed(
                        flag == 0 ? Math.max(0, sums.total() - sums.sum()) : sums.sum(),
                        sums.total(),
                        2,
                        sums.smoothing()));
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document().with("probabilities", probabilities);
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
    public Density fit(Statistics statistics, double[] floors, int at) {
        return new Bernoulli(Field.names(fields), Tables.means((Counts) statistics, probabilities));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        for (int d = 0; d < logsOfSet.length; d++) {
            row[at + d] = random.nextDouble() < probabilities[state][d] ? 1 : 0;
        }
    }

    @Override
    public int freeParameters() {
        return logsOfSet.length;
    }
}
