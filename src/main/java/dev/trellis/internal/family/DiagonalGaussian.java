package dev.trellis.internal.family;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.GaussianKernels;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Moments;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Independent normal numbers. */
final class DiagonalGaussian implements Gaussian {
    private final List<Field> fields;
    private final double[][] means;
    private final double[][] variances;
    private final double[][] centres;
    private final double[] table;

    /** Takes means and variances as [state][field]. */
    DiagonalGaussian(List<String> fields, double[][] means, double[][] variances) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.variances = variances;
        centres = Kernels.byColumn(means, mean -> mean);
        double[][] scales = Kernels.byColumn(variances, variance -> Math.sqrt(0.5 / variance));
        double[][] logNorms = Kernels.byColumn(variances, variance -> -0.5 * Math.log(2 * Math.PI * variance));
        table = IntStream.range(0, centres.length)
                .boxed()
                .flatMap(d -> Stream.of(centres[d], scales[d], logNorms[d]))
                .flatMapToDouble(Arrays::stream)
                .toArray();
    }

    @Override
    public double[][] means() {
        return means;
    }

    @Override
    public Gaussian about(double[][] others) {
        return new DiagonalGaussian(Field.names(fields), others, variances);
    }

    @Override
    public Document parameters() {
        return new Document().with("means", means).with("variances", variances);
    }

    @Override
    public Summary summary() {
        return new Summary(means, Tables.like(means, (state, d) -> Math.sqrt(variances[state][d])));
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        GaussianKernels.ACTIVE.addDiagonalGaussian(row, at, centres.length, table, out);
    }

    @Override
    public Moments statistics() {
        return new Moments(centres, false);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        ((Moments) into).add(row, at, weights);
    }

    @Override
    public void countAll(
            double[] rows, int at, int stride, double[][] weights, int count, Statistics into, double[][] scratch) {
        ((Moments) into).addAll(rows, at, stride, weights, count);
    }

    @Override
    public Statistics expected() {
        Moments moments = statistics();
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < centres.length; d++) {
                moments.add(d, state, 1, means[state][d], variances[state][d]);
            }
        }
        return moments;
    }

    @Override
    public Gaussian fit(Statistics statistics, double[] floors, int at) {
        Moments moments = (Moments) statistics;
        double[][] newMeans = new double[means.length][centres.length];
        double[][] newVariances = new double[means.length][centres.length];
        for (int state = 0; state < means.length; state++) {
            for (int d = 0; d < centres.length; d++) {
                boolean seen = moments.weight(d, state) > Moments.NEGLIGIBLE;
                newMeans[state][d] = seen ? moments.mean(d, state) : means[state][d];
                newVariances[state][d] =
                        seen ? Math.max(moments.variance(d, state), floors[at + d]) : variances[state][d];
            }
        }
        return new DiagonalGaussian(Field.names(fields), newMeans, newVariances);
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        for (int d = 0; d < centres.length; d++) {
            row[at + d] = means[state][d] + Math.sqrt(variances[state][d]) * random.nextGaussian();
        }
    }

    @Override
    public int freeParameters() {
        return 2 * centres.length;
    }
}
