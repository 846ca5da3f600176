package dev.trellis.internal.family;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;
import org.hipparchus.random.RandomDataGenerator;
import org.hipparchus.special.Gamma;
import org.jspecify.annotations.Nullable;

/**
 * Independent positive numbers with the gamma distribution, such as durations and amounts. With shape k, the density is in
 * proportion to x^(k - 1) exp(-k x / mean). Exactly 0 may have a probability of its own, and the density then has the rest.
 */
final class GammaDensity implements Density {
    private static final double LEAST_SHAPE = 1e-3;
    private static final double MOST_SHAPE = 1e9;

    static final Family FAMILY = new Family(
            "gamma",
            List.of("means", "shapes", "zeros"),
            in -> new GammaDensity(
                    in.fields(),
                    in.table("means", Parameters.LEAST_SCALE, Limits.NUMBER),
                    in.table("shapes", LEAST_SHAPE, MOST_SHAPE),
                    in.optionalTable("zeros", 0, 1)),
            GammaDensity::guesses);

    // Each field's rows in the statistics: the weight of zeros, that of the rest, and their sums of x and of log x.
    private static final int ZEROS = 0;
    private static final int POSITIVE = 1;
    private static final int SUM = 2;
    private static final int LOGS = 3;
    private static final int ROWS = 4;

    private final List<Field> fields;
    private final double[][] means;
    private final double[][] shapes;
    private final double @Nullable [][] zeros;
    private final double[][] powers;
    private final double[][] rates;
    private final double[][] logNorms;
    private final double[][] logZeros;
    private final double[] impossible;

    GammaDensity(List<String> fields, double[][] means, double[][] shapes, double @Nullable [][] zeros) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.shapes = shapes;
        this.zeros = zeros;
        powers = Kernels.byColumn(shapes, shape -> shape - 1);
        rates = Tables.columns(means, (state, d) -> shapes[state][d] / means[state][d]);
        logNorms = Tables.columns(
                means,
                (state, d) -> shapes[state][d] * Math.log(shapes[state][d] / means[state][d])
                        - Gamma.logGamma(shapes[state][d])
                        + Math.log1p(-zero(state, d)));
        logZeros = Tables.columns(means, (state, d) -> Math.log(zero(state, d)));
        impossible = Kernels.byColumn(means, mean -> NEGATIVE_INFINITY)[0];
    }

    private static List<Density> guesses(Sample sample) {
        if (sample.field().kind() != Field.Kind.NUMBER || !sample.isNonNegative() || sample.isConstant()) {
            return List.of();
        }
        Sample positive = new Sample(sample.field(), sample.values().filter(value -> value > 0));
        if (positive.size() == 0) {
            return List.of();
        }
        double zeros = sample.share(value -> value == 0);
        double mean = Math.max(positive.mean(), Parameters.LEAST_SCALE);
        return List.of(new GammaDensity(
                sample.names(),
                Tables.one(mean),
                Tables.one(limited(mean * mean / sample.spread())),
                zeros > 0 ? Tables.one(zeros) : null));
    }

    private static double limited(double shape) {
        return Math.max(LEAST_SHAPE, Math.min(MOST_SHAPE, shape));
    }

    private double zero(int state, int field) {
        return zeros == null ? 0 : zeros[state][field];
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
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < rates.length; d++) {
            double value = row[at + d];
            if (value > 0) {
                Kernels.ACTIVE.addScaled(Math.log(value), powers[d], out);
                Kernels.ACTIVE.addScaled(-value, rates[d], out);
                Kernels.ACTIVE.addScaled(1, logNorms[d], out);
            } else if (!Double.isNaN(value)) {
                Kernels.ACTIVE.addScaled(1, value == 0 ? logZeros[d] : impossible, out);
            }
        }
    }

    @Override
    public Counts statistics() {
        return new Counts(ROWS * rates.length, impossible.length);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Counts counts = (Counts) into;
        for (int d = 0; d < rates.length; d++) {
            double value = row[at + d];
            if (value > 0) {
                counts.add(ROWS * d + POSITIVE, 1, weights);
                counts.add(ROWS * d + SUM, value, weights);
                counts.add(ROWS * d + LOGS, Math.log(value), weights);
            } else if (value == 0) {
                counts.add(ROWS * d + ZEROS, 1, weights);
            }
        }
    }

    @Override
    public Statistics expected() {
        Counts counts = statistics();
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < rates.length; d++) {
                double positive = 1 - zero(state, d);
                counts.add(ROWS * d + ZEROS, state, zero(state, d));
                counts.add(ROWS * d + POSITIVE, state, positive);
                counts.add(ROWS * d + SUM, state, positive * means[state][d]);
                counts.add(
                        ROWS * d + LOGS,
                        state,
                        positive * (Gamma.digamma(shapes[state][d]) - Math.log(rates[d][state])));
            }
        }
        return counts;
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        Counts counts = (Counts) statistics;
        double[][] newMeans = Tables.like(
                means,
                (state, d) -> Math.max(
                        Parameters.LEAST_SCALE,
                        counts.ratio(ROWS * d + SUM, ROWS * d + POSITIVE, state, means[state][d])));
        double[][] newShapes = Tables.like(means, (state, d) -> {
            double gap = Math.log(newMeans[state][d])
                    - counts.ratio(ROWS * d + LOGS, ROWS * d + POSITIVE, state, Double.NaN);
            return Double.isNaN(gap)
                    ? shapes[state][d]
                    : limited(Math.min(shape(gap), newMeans[state][d] * newMeans[state][d] / floors[at + d]));
        });
        return new GammaDensity(
                Field.names(fields),
                newMeans,
                newShapes,
                zeros == null
                        ? null
                        : Tables.like(means, (state, d) -> {
                            double all = counts.get(ROWS * d + ZEROS, state) + counts.get(ROWS * d + POSITIVE, state);
                            return all > 0 ? counts.get(ROWS * d + ZEROS, state) / all : zero(state, d);
                        }));
    }

    /** Solves log k - digamma(k) = gap by Newton's method in 1 / k, from an approximation that is exact for large k. */
    private static double shape(double gap) {
        if (gap < 1 / MOST_SHAPE) {
            return MOST_SHAPE;
        }
        double shape = (3 - gap + Math.sqrt((gap - 3) * (gap - 3) + 24 * gap)) / (12 * gap);
        for (int step = 0; step < 4 && shape < 1e4; step++) {
            double error = Math.log(shape) - Gamma.digamma(shape) - gap;
            shape = 1 / (1 / shape + error / (shape * shape * (1 / shape - Gamma.trigamma(shape))));
        }
        return shape;
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        RandomDataGenerator samplers = Tables.samplers(random);
        for (int d = 0; d < rates.length; d++) {
            row[at + d] = random.nextDouble() < zero(state, d)
                    ? 0
                    : Math.max(
                            Double.MIN_NORMAL,
                            Tables.withinLimits(samplers.nextGamma(shapes[state][d], 1 / rates[d][state])));
        }
    }

    @Override
    public Summary summary() {
        return new Summary(
                Tables.like(means, (state, d) -> (1 - zero(state, d)) * means[state][d]),
                Tables.like(
                        means,
                        (state, d) -> means[state][d]
                                * Math.sqrt((1 - zero(state, d)) * (1 / shapes[state][d] + zero(state, d)))));
    }

    @Override
    public LogDensity wild() {
        return new WildDensity(summary(), zeros != null);
    }

    @Override
    public boolean hasMassAt(double value) {
        return zeros != null && value == 0;
    }

    @Override
    public int freeParameters() {
        return (zeros == null ? 2 : 3) * rates.length;
    }
}
