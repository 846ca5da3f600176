package dev.trellis.internal.family;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Counts that share out their own total. If some are missing, so is the total, and the others are judged by how they
 * share out theirs.
 */
final class Multinomial implements Density {
    /** Columns do not show that they share out a total, so there is no first guess. */
    static final Family FAMILY = new Family(
            "multinomial",
            List.of("probabilities"),
            in -> new Multinomial(
                    in.fields(), in.distributions("probabilities", in.fields().size(), "field")),
            sample -> List.of());

    /** A model says nothing of the total, so simulated events all have this one. */
    private static final int SAMPLED_TOTAL = 20;

    private final List<Field> fields;
    private final double[][] probabilities;
    private final double[][] logs;

    /** Takes probabilities as [state][field]. */
    Multinomial(List<String> fields, double[][] probabilities) {
        this.fields = Field.all(fields, Field.Kind.COUNT);
        this.probabilities = probabilities;
        logs = Kernels.byColumn(probabilities, Math::log);
    }

    static void score(double count, CountFamily.Sums sums, int label, CountFamily.Scores scores) {
        scores.addLog(
                label,
                count == 0
                        ? 0
                        : count * Math.log(Counts.smoothed(sums.sum(), sums.total(), sums.fields(), sums.smoothing())));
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
        double total = 0;
        double constant = 0;
        boolean complete = true;
        for (int d = 0; d < logs.length; d++) {
            double count = row[at + d];
            complete &= !Double.isNaN(count);
            if (count > 0) {
                Kernels.ACTIVE.addScaled(count, logs[d], out);
                total += count;
                constant -= Probabilities.logFactorial(count);
            }
        }
        constant += Probabilities.logFactorial(total);
        for (int state = 0; total > 0 && state < probabilities.length; state++) {
            double share = complete ? 1 : shareOfPresent(row, at, state);
            out[state] += share == 1 || share == 0 ? constant : constant - total * Math.log(share);
        }
    }

    private double shareOfPresent(double[] row, int at, int state) {
        double share = 0;
        for (int d = 0; d < logs.length; d++) {
            share += Double.isNaN(row[at + d]) ? 0 : probabilities[state][d];
        }
        return share;
    }

    @Override
    public Statistics statistics() {
        return new Counts(logs.length, logs[0].length);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Counts counts = (Counts) into;
        double total = 0;
        boolean complete = true;
        for (int d = 0; d < logs.length; d++) {
            complete &= !Double.isNaN(row[at + d]);
            if (row[at + d] > 0) {
                counts.add(d, row[at + d], weights);
                total += row[at + d];
            }
        }
        for (int state = 0; !complete && total > 0 && state < probabilities.length; state++) {
            // A missing field gets the count that it is expected to have reached meanwhile.
            double share = shareOfPresent(row, at, state);
            for (int d = 0; share > 0 && d < logs.length; d++) {
                if (Double.isNaN(row[at + d])) {
                    counts.add(d, state, weights[state] * total * probabilities[state][d] / share);
                }
            }
        }
    }

    @Override
    public Statistics expected() {
        return Counts.of(probabilities);
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        return new Multinomial(Field.names(fields), Tables.distributions((Counts) statistics, probabilities));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        Arrays.fill(row, at, at + logs.length, 0);
        for (int i = 0; i < SAMPLED_TOTAL; i++) {
            row[at + Probabilities.draw(probabilities[state], random)]++;
        }
    }

    @Override
    public int freeParameters() {
        return logs.length - 1;
    }
}
