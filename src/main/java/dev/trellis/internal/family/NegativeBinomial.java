package dev.trellis.internal.family;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.hipparchus.random.RandomDataGenerator;
import org.hipparchus.special.Gamma;
import org.jspecify.annotations.Nullable;

/**
 * Independent counts that vary more than Poisson's do: with shape r, the variance is mean + mean^2 / r. A share of extra
 * zeros may be mixed in. A fraction is judged by the same formula, so that a gauge that has read whole numbers so far may
 * read 65.5.
 *
 * <p>The shape has no sufficient statistic. Each event adds a step of Fisher scoring from the present dispersion 1 / r, and
 * the fit takes their mean. That merges like any statistic, and its fixed point is the maximum of the likelihood.
 */
final class NegativeBinomial implements Density {
    private static final double LEAST_SHAPE = 1e-3;

    /** A fit stops here, where little is left of the difference from Poisson's distribution. */
    private static final double MOST_FITTED_SHAPE = 1e4;

    static final Family FAMILY = new Family(
            "negativeBinomial",
            List.of("means", "shapes", "zeros"),
            in -> new NegativeBinomial(
                    in.fields(),
                    in.table("means", 0, 1e15),
                    in.table("shapes", LEAST_SHAPE, 1e9),
                    in.optionalTable("zeros", 0, 1)),
            NegativeBinomial::guesses);

    /** The counts below this have their terms in a table. */
    private static final int TABLED = 64;

    // Each field's rows in the statistics: all weight, that without the extra zeros, its sum of x, and that of the
    // steps.
    private static final int ALL = 0;
    private static final int COUNTED = 1;
    private static final int SUM = 2;
    private static final int INFORMATION = 3;
    private static final int DISPERSION = 4;
    private static final int ROWS = 5;

    private final List<Field> fields;
    private final double[][] means;
    private final double[][] shapes;
    private final double @Nullable [][] zeros;
    private final Column[] columns;

    NegativeBinomial(List<String> fields, double[][] means, double[][] shapes, double @Nullable [][] zeros) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.shapes = shapes;
        this.zeros = zeros;
        columns = IntStream.range(0, fields.size()).mapToObj(Column::new).toArray(Column[]::new);
    }

    /** Whole numbers are taken for counts only if some are small. Others are measurements, and a density suits them. */
    private static List<Density> guesses(Sample sample) {
        if (sample.field().kind() != Field.Kind.NUMBER
                || !sample.isNonNegative()
                || !sample.isWhole()
                || sample.isConstant()
                || sample.quantile(1) > 1e15) {
            return List.of();
        }
        double mean = Math.max(sample.mean(), 0.5 / sample.size());
        double[][] shape = Tables.one(limited(mean * mean / Math.max(sample.variance() - mean, 0)));
        double zeros = sample.share(value -> value == 0);
        Density plain = new NegativeBinomial(sample.names(), Tables.one(mean), shape, null);
        return zeros == 0
                ? List.of(plain)
                : List.of(
                        plain,
                        new NegativeBinomial(
                                sample.names(), Tables.one(mean / (1 - 0.8 * zeros)), shape, Tables.one(0.8 * zeros)));
    }

    private static double limited(double shape) {
        return Math.max(LEAST_SHAPE, Math.min(MOST_FITTED_SHAPE, shape));
    }

    private double zero(int state, int field) {
        return zeros == null ? 0 : zeros[state][field];
    }

    /** One field's terms, as arrays over states. */
    private final class Column {
        final double[] mean;
        final double[] shape;
        final double[] logOdds;
        final double[] logNorm;

        /** The share of zeros that the count itself explains. */
        final double[] trueZeros;

        final double[] information;

        /** The log probability of each small count, and its score, once it has come up. */
        final AtomicReferenceArray<double @Nullable []> logs = new AtomicReferenceArray<>(TABLED);

        final AtomicReferenceArray<double @Nullable []> steps = new AtomicReferenceArray<>(TABLED);
        private final int field;

        Column(int field) {
            this.field = field;
            mean = byState(state -> means[state][field]);
            shape = byState(state -> shapes[state][field]);
            logOdds = byState(state -> Math.log(mean[state] / (mean[state] + shape[state])));
            logNorm =
                    byState(state -> Math.log1p(-zero(state, field)) + logOfNone(state) - Gamma.logGamma(shape[state]));
            trueZeros = byState(state -> zero(state, field) == 0 ? 1 : 1 - zero(state, field) / ofZero(state));
            // Exact for a large mean or a large shape, and otherwise too high, which only shortens the step.
            information = byState(state -> Math.pow(shape[state] * mean[state] / (shape[state] + mean[state]), 2)
                    * (shape[state] > 100 ? 0.5 : shape[state] * (shape[state] * Gamma.trigamma(shape[state]) - 1)));
        }

        private double[] byState(IntToDoubleFunction value) {
            return Tables.byState(means.length, value);
        }

        private double logOfNone(int state) {
            return -shape[state] * Math.log1p(mean[state] / shape[state]);
        }

        private double ofZero(int state) {
            return zero(state, field) + (1 - zero(state, field)) * Math.exp(logOfNone(state));
        }

        double logProbability(double count, int state) {
            if (count <= 0) {
                return count < 0
                        ? NEGATIVE_INFINITY
                        : zero(state, field) == 0 ? logOfNone(state) : Math.log(ofZero(state));
            }
            return Gamma.logGamma(count + shape[state])
                    - Gamma.logGamma(count + 1)
                    + count * logOdds[state]
                    + logNorm[state];
        }

        /** The information times the dispersion that one step of Fisher scoring on this count alone would reach. */
        double step(double count, int state) {
            double r = shape[state];
            double byShape = Gamma.digamma(count + r)
                    - Gamma.digamma(r)
                    - Math.log1p(mean[state] / r)
                    + (mean[state] - count) / (r + mean[state]);
            return information[state] / r - r * r * byShape;
        }

        /** For a count that is not small, with Stirling's series in place of the gamma function. */
        void addLargeLog(double count, double[] out, double[] logs) {
            Kernels.ACTIVE.logarithm(shape, count, logs);
            double constant = Math.log(2 * Math.PI) / 2 - Gamma.logGamma(count + 1);
            for (int j = 0; j < logs.length; j++) {
                double z = count + shape[j];
                double series = (1 - (1 - 2 / (7 * z * z)) / (30 * z * z)) / (12 * z);
                out[j] += (z - 0.5) * logs[j] - z + series + constant + count * logOdds[j] + logNorm[j];
            }
        }

        double[] logs(double count, double[] spare) {
            double[] known = tabled(logs, count);
            return known != null ? known : keep(logs, count, state -> logProbability(count, state), spare);
        }

        double[] steps(double count, double[] spare) {
            double[] known = tabled(steps, count);
            return known != null ? known : keep(steps, count, state -> step(count, state), spare);
        }

        private static boolean isSmall(double count) {
            return count >= 0 && count < TABLED && count == (int) count;
        }

        private static double @Nullable [] tabled(AtomicReferenceArray<double @Nullable []> table, double count) {
            return isSmall(count) ? table.get((int) count) : null;
        }

        private double[] keep(
                AtomicReferenceArray<double @Nullable []> table,
                double count,
                IntToDoubleFunction term,
                double[] spare) {
            Arrays.setAll(spare, state -> state < means.length ? term.applyAsDouble(state) : 0);
            if (isSmall(count)) {
                table.set((int) count, spare.clone());
            }
            return spare;
        }
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document().with("means", means).with("shapes", shapes).with("zeros", zeros);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public int scratchRows() {
        return 2;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < columns.length; d++) {
            double count = row[at + d];
            if (count >= TABLED) {
                columns[d].addLargeLog(count, out, scratch[0]);
            } else if (!Double.isNaN(count)) {
                Kernels.ACTIVE.addScaled(1, columns[d].logs(count, scratch[0]), out);
            }
        }
    }

    @Override
    public Counts statistics() {
        return new Counts(ROWS * columns.length, Kernels.padded(means.length));
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        for (int d = 0; d < columns.length; d++) {
            if (row[at + d] >= 0) {
                count(d, row[at + d], weights, (Counts) into, scratch);
            }
        }
    }

    private void count(int d, double count, double[] weights, Counts counts, double[][] scratch) {
        double[] counted = scratch[0];
        System.arraycopy(weights, 0, counted, 0, counted.length);
        if (count == 0) {
            Kernels.ACTIVE.multiply(columns[d].trueZeros, counted);
        }
        counts.add(ROWS * d + ALL, 1, weights);
        counts.add(ROWS * d + COUNTED, 1, counted);
        counts.add(ROWS * d + SUM, count, counted);
        counts.addProducts(ROWS * d + INFORMATION, columns[d].information, counted);
        counts.addProducts(ROWS * d + DISPERSION, columns[d].steps(count, scratch[1]), counted);
    }

    @Override
    public Statistics expected() {
        Counts counts = statistics();
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < columns.length; d++) {
                double counted = 1 - zero(state, d);
                counts.add(ROWS * d + ALL, state, 1);
                counts.add(ROWS * d + COUNTED, state, counted);
                counts.add(ROWS * d + SUM, state, counted * means[state][d]);
                counts.add(ROWS * d + INFORMATION, state, counted * columns[d].information[state]);
                counts.add(ROWS * d + DISPERSION, state, counted * columns[d].information[state] / shapes[state][d]);
            }
        }
        return counts;
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        Counts counts = (Counts) statistics;
        return new NegativeBinomial(
                Field.names(fields),
                Tables.like(
                        means,
                        (state, d) -> Math.min(
                                1e15, counts.ratio(ROWS * d + SUM, ROWS * d + COUNTED, state, means[state][d]))),
                Tables.like(means, (state, d) -> {
                    double dispersion = counts.ratio(ROWS * d + DISPERSION, ROWS * d + INFORMATION, state, Double.NaN);
                    return Double.isNaN(dispersion) ? shapes[state][d] : limited(1 / Math.max(dispersion, 0));
                }),
                zeros == null
                        ? null
                        : Tables.like(
                                means,
                                (state, d) -> Math.max(
                                        0,
                                        1
                                                - counts.ratio(
                                                        ROWS * d + COUNTED,
                                                        ROWS * d + ALL,
                                                        state,
                                                        1 - zero(state, d)))));
    }

    /** A Poisson count whose rate is drawn from a gamma distribution. */
    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        RandomDataGenerator samplers = Tables.samplers(random);
        for (int d = 0; d < columns.length; d++) {
            double rate = random.nextDouble() < zero(state, d)
                    ? 0
                    : means[state][d] * samplers.nextGamma(shapes[state][d], 1 / shapes[state][d]);
            row[at + d] = rate == 0
                    ? 0
                    : rate < 1e9
                            ? samplers.nextPoisson(rate)
                            : Math.rint(rate + Math.sqrt(rate) * random.nextGaussian());
        }
    }

    @Override
    public Summary summary() {
        double[][] overall = Tables.like(means, (state, d) -> (1 - zero(state, d)) * means[state][d]);
        return new Summary(
                overall,
                Tables.like(
                        means,
                        (state, d) -> Math.sqrt(
                                overall[state][d] * (1 + means[state][d] * (1 / shapes[state][d] + zero(state, d))))));
    }

    @Override
    public LogDensity wild() {
        return WildDensity.ofCounts(summary());
    }

    @Override
    public boolean hasMassAt(double value) {
        return true;
    }

    @Override
    public int freeParameters() {
        return (zeros == null ? 2 : 3) * columns.length;
    }
}
