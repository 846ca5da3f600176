package dev.trellis.internal.family;

import dev.trellis.internal.Work;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.Covariance;
import dev.trellis.internal.statistics.Moments;
import dev.trellis.internal.statistics.Statistics;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Correlated normal numbers. With some missing, the others have the sub-vector and sub-matrix. */
final class FullGaussian implements Gaussian {
    /** The numbers kept for patterns of missing fields, beyond which they are all worked out anew. */
    private static final int CACHED_NUMBERS = 1 << 22;

    private static final int MOST_FIELDS = 256;

    private final List<Field> fields;
    private final double[][] means;
    private final double[][][] covariances;
    private final double[][] centres;
    private final Marginal complete;
    private final Map<BitSet, Marginal> partial = new ConcurrentHashMap<>();

    /** Takes means as [state][field] and positive definite covariances as [state][field][field]. */
    FullGaussian(List<String> fields, double[][] means, double[][][] covariances) {
        this.fields = Field.all(fields, Field.Kind.NUMBER);
        this.means = means;
        this.covariances = covariances;
        centres = Kernels.byColumn(means, mean -> mean);
        complete = new Marginal(covariances, IntStream.range(0, fields.size()).toArray());
    }

    @Override
    public double[][] means() {
        return means;
    }

    static Gaussian read(Parameters in, double[][] means, UnaryOperator<Node> pick) {
        int size = in.fields().size();
        if (size > MOST_FIELDS) {
            throw in.node().fault("covariances of " + size + " fields are past the limit of " + MOST_FIELDS);
        }
        return new FullGaussian(
                in.fields(),
                means,
                in.node().get("covariances").items(in.states(), "state").stream()
                        .map(state -> covariance(pick.apply(state), size))
                        .toArray(double[][][]::new));
    }

    private static double[][] covariance(Node entry, int size) {
        double[][] matrix = entry.rows(size, "field", row -> row.numbers(size, "field", -1e130, 1e130));
        for (int r = 0; r < matrix.length; r++) {
            for (int c = 0; c < r; c++) {
                if (Math.abs(matrix[r][c] - matrix[c][r]) > 1e-6 * Math.sqrt(Math.abs(matrix[r][r] * matrix[c][c]))) {
                    throw entry.fault("is not symmetric: [" + r + "][" + c + "] differs from [" + c + "][" + r + "]");
                }
                matrix[r][c] = (matrix[r][c] + matrix[c][r]) / 2;
                matrix[c][r] = matrix[r][c];
            }
        }
        if (!Covariance.isPositiveDefinite(matrix)) {
            throw entry.fault("is not positive definite: some field, or combination of fields, has no variance");
        }
        return matrix;
    }

    @Override
    public Gaussian about(double[][] others) {
        return new FullGaussian(Field.names(fields), others, covariances);
    }

    @Override
    public Document parameters() {
        return new Document().with("means", means).with("covariances", covariances);
    }

    @Override
    public Summary summary() {
        return new Summary(means, Tables.like(means, (state, d) -> Math.sqrt(covariances[state][d][d])));
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    /** The distribution of the fields that are present, or null if none is. */
    private @Nullable Marginal marginal(double[] row, int at) {
        int missing = 0;
        for (int d = 0; d < centres.length; d++) {
            missing += Double.isNaN(row[at + d]) ? 1 : 0;
        }
        if (missing == 0 || missing == centres.length) {
            return missing == 0 ? complete : null;
        }
        if (overfills(partial.size())) {
            partial.clear();
        }
        return partial.computeIfAbsent(
                present(row, at), key -> new Marginal(covariances, key.stream().toArray()));
    }

    private BitSet present(double[] row, int at) {
        BitSet present = new BitSet();
        for (int d = 0; d < centres.length; d++) {
            present.set(d, !Double.isNaN(row[at + d]));
        }
        return present;
    }

    private boolean overfills(long marginals) {
        return marginals * means.length * centres.length * centres.length > CACHED_NUMBERS;
    }

    /** Each set of missing fields has the covariances factorised anew, unless the cache has it. */
    @Override
    public double workOfMissing(int count, Supplier<Stream<double[]>> rows, int at) {
        double each = means.length * (2000 + 2 * Math.pow(centres.length, 3));
        if (each * Math.min(count, Math.pow(2, centres.length)) < Work.LIMIT / 100.0) {
            return 0;
        }
        List<BitSet> sets = rows.get()
                .map(row -> present(row, at))
                .filter(set -> !set.isEmpty() && set.cardinality() < centres.length)
                .toList();
        long distinct = sets.stream().distinct().count();
        return each * (overfills(distinct - 1) ? sets.size() : distinct);
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        Marginal marginal = marginal(row, at);
        if (marginal != null) {
            marginal.addLogDensity(row, at, centres, out);
        }
    }

    @Override
    public Moments statistics() {
        return new Moments(centres, true);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        Moments moments = (Moments) into;
        Marginal marginal = marginal(row, at);
        if (complete.equals(marginal)) {
            moments.add(row, at, weights);
        } else if (marginal != null) {
            for (int state = 0; state < means.length; state++) {
                moments.add(
                        state, weights[state], marginal.filled(state, row, at, means[state]), marginal.doubt(state));
            }
        }
    }

    @Override
    public Statistics expected() {
        Moments moments = statistics();
        for (int state = 0; state < means.length; state++) {
            moments.add(state, 1, means[state], covariances[state]);
        }
        return moments;
    }

    @Override
    public Gaussian fit(Statistics statistics, double[] floors, int at) {
        Moments moments = (Moments) statistics;
        double[][] newMeans = means.clone();
        double[][][] newCovariances = covariances.clone();
        for (int state = 0; state < means.length; state++) {
            if (moments.weight(0, state) > Moments.NEGLIGIBLE) {
                newMeans[state] = new double[centres.length];
                for (int d = 0; d < centres.length; d++) {
                    newMeans[state][d] = moments.mean(d, state);
                }
                newCovariances[state] = Covariance.floored(moments.covariances(state), floors, at);
            }
        }
        return new FullGaussian(Field.names(fields), newMeans, newCovariances);
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        double[] noise = complete.colour(
                state,
                DoubleStream.generate(random::nextGaussian)
                        .limit(centres.length)
                        .toArray());
        for (int d = 0; d < noise.length; d++) {
            row[at + d] = means[state][d] + noise[d];
        }
    }

    @Override
    public int freeParameters() {
        return centres.length * (centres.length + 3) / 2;
    }
}
