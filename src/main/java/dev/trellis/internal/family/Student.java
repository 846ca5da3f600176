package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.LogKernels;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Moments;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import org.hipparchus.random.RandomDataGenerator;
import org.hipparchus.special.Gamma;

/**
 * Independent numbers with Student's t distribution, whose heavy tails suit returns and noisy sensors. With z = (x - mean) /
 * scale and n degrees of freedom, the density is in proportion to (1 + z^2 / n)^(-(n + 1) / 2) / scale.
 *
 * <p>The fit weighs each value by (n + 1) / (n + z^2), and takes the weighted mean and variance. The degrees stay as they are.
 */
final class Student implements Density {
    static final Family FAMILY = new Family(
            "student",
            List.of("means", "scales", "degrees"),
            in -> new Student(
                    in.fields(),
                    in.table("means", -Limits.NUMBER, Limits.NUMBER),
                    in.table("scales", Parameters.LEAST_SCALE, 1e65),
                    in.node().get("degrees").number(0.1, 1e6)),
            Student::guesses);

    private final List<Field> fields;
    private final double[][] means;
    private final double[][] scales;
    private final double degrees;
    private final double[][] centres;

    /** What turns a distance from the mean into z over the root of the degrees. */
    private final double[][] factors;

    private final double[][] logNorms;

    Student(List<String> fields, double[][] means, double[][] scales, double degrees) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.scales = scales;
        this.degrees = degrees;
        double constant =
                Gamma.logGamma((degrees + 1) / 2) - Gamma.logGamma(degrees / 2) - Math.log(Math.PI * degrees) / 2;
        centres = Kernels.byColumn(means, mean -> mean);
        factors = Kernels.byColumn(scales, scale -> 1 / (scale * Math.sqrt(degrees)));
        logNorms = Kernels.byColumn(scales, scale -> constant - Math.log(scale));
    }

    private static List<Density> guesses(Sample sample) {
        return sample.field().kind() != Field.Kind.NUMBER
                ? List.of()
                : DoubleStream.of(8, 3)
                        .<Density>mapToObj(degrees -> new Student(
                                sample.names(),
                                Tables.one(sample.quantile(0.5)),
                                Tables.one(Math.sqrt(sample.spread())),
                                degrees))
                        .toList();
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document().with("means", means).with("scales", scales).with("degrees", degrees);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public int scratchRows() {
        return 1;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < centres.length; d++) {
            if (!Double.isNaN(row[at + d])) {
                LogKernels.addStudent(
                        row[at + d], centres[d], factors[d], logNorms[d], (degrees + 1) / 2, scratch[0], out);
            }
        }
    }

    @Override
    public Statistics statistics() {
        return new CompoundStatistics(Arrays.stream(centres)
                .<Statistics>map(centre -> new Moments(new double[][] {centre}, false))
                .toList());
    }

    private static Moments part(Statistics statistics, int field) {
        return (Moments) ((CompoundStatistics) statistics).parts().get(field);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        double[] lessened = scratch[0];
        for (int d = 0; d < centres.length; d++) {
            if (Double.isNaN(row[at + d])) {
                continue;
            }
            for (int j = 0; j < lessened.length; j++) {
                double z = (row[at + d] - centres[d][j]) * factors[d][j];
                lessened[j] = weights[j] * (1 + 1 / degrees) / (1 + z * z);
            }
            part(into, d).add(row, at + d, lessened);
        }
    }

    @Override
    public Statistics expected() {
        Statistics statistics = statistics();
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < centres.length; d++) {
                part(statistics, d).add(0, state, 1, means[state][d], scales[state][d] * scales[state][d]);
            }
        }
        return statistics;
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        return new Student(
                Field.names(fields),
                Tables.like(
                        means,
                        (state, d) -> isSeen(statistics, state, d)
                                ? part(statistics, d).mean(0, state)
                                : means[state][d]),
                Tables.like(
                        means,
                        (state, d) -> isSeen(statistics, state, d)
                                ? Math.sqrt(Math.max(part(statistics, d).variance(0, state), floors[at + d]))
                                : scales[state][d]),
                degrees);
    }

    private static boolean isSeen(Statistics statistics, int state, int field) {
        return part(statistics, field).weight(0, state) > Moments.NEGLIGIBLE;
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        RandomDataGenerator samplers = Tables.samplers(random);
        for (int d = 0; d < centres.length; d++) {
            row[at + d] = Tables.withinLimits(means[state][d]
                    + scales[state][d]
                            * random.nextGaussian()
                            / Math.sqrt(samplers.nextGamma(degrees / 2, 2 / degrees)));
        }
    }

    /** The scale stands for the deviation, which is infinite at two degrees or fewer. */
    @Override
    public Summary summary() {
        return new Summary(means, scales);
    }

    @Override
    public int freeParameters() {
        return 2 * centres.length;
    }
}
