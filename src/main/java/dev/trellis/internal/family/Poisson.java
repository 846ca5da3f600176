package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;
import org.hipparchus.random.RandomDataGenerator;

/** Independent counts, each with a rate. */
final class Poisson implements Density {
    static final Family FAMILY = new Family(
            "poisson",
            List.of("rates"),
            in -> new Poisson(in.fields(), in.table("rates", 0, Limits.NUMBER)),
            Poisson::guesses);

    private final List<Field> fields;
    private final double[][] rates;
    private final double[][] byField;
    private final double[][] logs;
    private final double[] ones;

    /** Takes rates as [state][field]. */
    Poisson(List<String> fields, double[][] rates) {
        this.fields = Field.all(fields, Field.Kind.COUNT);
        this.rates = rates;
        byField = Kernels.byColumn(rates, rate -> rate);
        logs = Kernels.byColumn(rates, Math::log);
        ones = Kernels.byColumn(rates, rate -> 1)[0];
    }

    private static List<Density> guesses(Sample sample) {
        return sample.field().kind() != Field.Kind.COUNT
                ? List.of()
                : List.of(new Poisson(sample.names(), Tables.one(sample.mean() + 0.5 / sample.size())));
    }

    static void score(double count, CountFamily.Sums sums, int label, CountFamily.Scores scores) {
        double rate = (sums.sum() + sums.smoothing()) / (sums.total() + sums.smoothing());
        scores.addLog(label, count == 0 ? -rate : count * Math.log(rate) - rate);
    }

    @Override
    public Summary summary() {
        return new Summary(rates, Tables.like(rates, (state, d) -> Math.sqrt(rates[state][d])));
    }

    @Override
    public LogDensity wild() {
        return WildDensity.ofCounts(summary());
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document().with("rates", rates);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        double constant = 0;
        for (int d = 0; d < logs.length; d++) {
            double count = row[at + d];
            if (!Double.isNaN(count)) {
                Kernels.ACTIVE.addScaled(-1, byField[d], out);
            }
            // Zero is left out, because zero times the logarithm of a zero rate is NaN.
            if (count > 0) {
                Kernels.ACTIVE.addScaled(count, logs[d], out);
                constant -= Probabilities.logFactorial(count);
            }
        }
        Kernels.ACTIVE.addScaled(constant, ones, out);
    }

    @Override
    public Statistics statistics() {
        return Tables.sums(rates);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Tables.addToSums(row, at, weights, (Counts) into);
    }

    @Override
    public Statistics expected() {
        return Tables.expectedSums(rates);
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        return new Poisson(Field.names(fields), Tables.means((Counts) statistics, rates));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        RandomDataGenerator generator = Tables.samplers(random);
        for (int d = 0; d < logs.length; d++) {
            row[at + d] = rates[state][d] == 0 ? 0 : generator.nextPoisson(rates[state][d]);
        }
    }

    @Override
    public int freeParameters() {
        return logs.length;
    }
}
