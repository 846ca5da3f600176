package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Bessel;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import org.hipparchus.analysis.solvers.BrentSolver;

/**
 * Independent angles, such as a wind's direction or the hour of the day. With concentration k, the density per unit of the
 * field is exp(k cos(2 pi (x - mean) / period)) / (period I0(k)).
 */
final class VonMises implements Density {
    private static final double MOST_CONCENTRATION = 1e8;

    static final Family FAMILY = new Family(
            "vonMises",
            List.of("means", "concentrations", "period"),
            in -> new VonMises(
                    in.fields(),
                    in.table("means", -Limits.NUMBER, Limits.NUMBER),
                    in.table("concentrations", 0, MOST_CONCENTRATION),
                    in.node().get("period").number(1e-9, 1e15)),
            VonMises::guesses);

    /** So loose that one wild angle says little, and a run of them still points to the nearest state. */
    private static final double WILD_CONCENTRATION = 0.5;

    // Each field's rows in the statistics.
    private static final int WEIGHT = 0;
    private static final int COSINES = 1;
    private static final int SINES = 2;
    private static final int ROWS = 3;

    private final List<Field> fields;
    private final double[][] means;
    private final double[][] concentrations;
    private final double period;
    private final double[][] cosines;
    private final double[][] sines;
    private final double[][] logNorms;

    VonMises(List<String> fields, double[][] means, double[][] concentrations, double period) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.concentrations = concentrations;
        this.period = period;
        cosines = Tables.columns(means, (state, d) -> concentrations[state][d] * Math.cos(radians(means[state][d])));
        sines = Tables.columns(means, (state, d) -> concentrations[state][d] * Math.sin(radians(means[state][d])));
        logNorms = Kernels.byColumn(concentrations, k -> -k - Math.log(period * Bessel.scaled(0, k)));
    }

    /** The period is the first of radians, hours and degrees that holds the values, counted from zero or about it. */
    private static List<Density> guesses(Sample sample) {
        return sample.field().kind() != Field.Kind.NUMBER
                ? List.of()
                : DoubleStream.of(2 * Math.PI, 24, 360)
                        .filter(period -> sample.quantile(0) >= 0
                                ? sample.quantile(1) <= 1.001 * period
                                : Math.max(-sample.quantile(0), sample.quantile(1)) <= 0.5005 * period)
                        .limit(1)
                        .<Density>mapToObj(period -> new VonMises(
                                sample.names(),
                                Tables.one(sample.quantile(0.5)),
                                Tables.one(WILD_CONCENTRATION),
                                period))
                        .toList();
    }

    /** Values wrap round only if some lie close to each end of the period. Any others may one day pass its end. */
    @Override
    public boolean isPlausibleFor(Sample sample) {
        return sample.quantile(0.995) - sample.quantile(0.005) > 0.94 * period;
    }

    private double radians(double value) {
        return value % period * (2 * Math.PI / period);
    }

    private double wrapped(double radians) {
        double turns = radians / (2 * Math.PI);
        return (turns - Math.floor(turns)) * period;
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document()
                .with("means", means)
                .with("concentrations", concentrations)
                .with("period", period);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < cosines.length; d++) {
            if (!Double.isNaN(row[at + d])) {
                double angle = radians(row[at + d]);
                Kernels.ACTIVE.addScaled(Math.cos(angle), cosines[d], out);
                Kernels.ACTIVE.addScaled(Math.sin(angle), sines[d], out);
                Kernels.ACTIVE.addScaled(1, logNorms[d], out);
            }
        }
    }

    @Override
    public Counts statistics() {
        return new Counts(ROWS * cosines.length, cosines[0].length);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Counts counts = (Counts) into;
        for (int d = 0; d < cosines.length; d++) {
            if (!Double.isNaN(row[at + d])) {
                counts.add(ROWS * d + WEIGHT, 1, weights);
                counts.add(ROWS * d + COSINES, Math.cos(radians(row[at + d])), weights);
                counts.add(ROWS * d + SINES, Math.sin(radians(row[at + d])), weights);
            }
        }
    }

    /** The mean cosine of the distance from the mean. */
    private static double resultant(double concentration) {
        return Bessel.scaled(1, concentration) / Bessel.scaled(0, concentration);
    }

    @Override
    public Statistics expected() {
        Counts counts = statistics();
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < cosines.length; d++) {
                double length = resultant(concentrations[state][d]);
                counts.add(ROWS * d + WEIGHT, state, 1);
                counts.add(ROWS * d + COSINES, state, length * Math.cos(radians(means[state][d])));
                counts.add(ROWS * d + SINES, state, length * Math.sin(radians(means[state][d])));
            }
        }
        return counts;
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        Counts counts = (Counts) statistics;
        double[][] x = Tables.like(
                means, (state, d) -> counts.ratio(ROWS * d + COSINES, ROWS * d + WEIGHT, state, Double.NaN));
        double[][] y =
                Tables.like(means, (state, d) -> counts.ratio(ROWS * d + SINES, ROWS * d + WEIGHT, state, Double.NaN));
        return new VonMises(
                Field.names(fields),
                Tables.like(
                        means,
                        (state, d) -> Double.isNaN(x[state][d])
                                ? means[state][d]
                                : wrapped(Math.atan2(y[state][d], x[state][d]))),
                Tables.like(
                        means,
                        (state, d) -> Double.isNaN(x[state][d])
                                ? concentrations[state][d]
                                : concentration(
                                        Math.hypot(x[state][d], y[state][d]),
                                        Math.min(
                                                MOST_CONCENTRATION,
                                                Math.pow(period / (2 * Math.PI), 2) / floors[at + d]))),
                period);
    }

    private static double concentration(double resultant, double most) {
        return resultant >= resultant(most)
                ? most
                : new BrentSolver(1e-12, 1e-12).solve(500, k -> resultant(k) - resultant, 0, most);
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        for (int d = 0; d < cosines.length; d++) {
            row[at + d] = wrapped(radians(means[state][d]) + deviation(concentrations[state][d], random));
        }
    }

    /** By rejection, under the uniform density or under the Gaussian that 1 - cos a >= 2 (a / pi)^2 gives. */
    private static double deviation(double concentration, RandomGenerator random) {
        while (true) {
            boolean tight = concentration > 1;
            double angle = tight
                    ? random.nextGaussian() * Math.PI / (2 * Math.sqrt(concentration))
                    : random.nextDouble(-Math.PI, Math.PI);
            double envelope = tight ? 2 * Math.pow(angle / Math.PI, 2) : 0;
            if (Math.abs(angle) <= Math.PI
                    && random.nextExponential() >= concentration * (1 - Math.cos(angle) - envelope)) {
                return angle;
            }
        }
    }

    /** The circular deviation, and at most that of a uniform angle. */
    @Override
    public Summary summary() {
        return new Summary(
                means,
                Tables.like(
                        means,
                        (state, d) -> Math.min(
                                period / Math.sqrt(12),
                                period
                                        / (2 * Math.PI)
                                        * Math.sqrt(-2 * Math.log(resultant(concentrations[state][d]))))));
    }

    @Override
    public LogDensity wild() {
        return new VonMises(Field.names(fields), means, Tables.like(means, (state, d) -> WILD_CONCENTRATION), period);
    }

    @Override
    public int freeParameters() {
        return 2 * cosines.length;
    }
}
