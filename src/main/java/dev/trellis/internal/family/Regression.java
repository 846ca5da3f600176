package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.LogKernels;
import dev.trellis.internal.statistics.Moments;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealVector;
import org.hipparchus.linear.SingularValueDecomposition;

/**
 * One number that is Gaussian about a linear function of some given fields. With the field's previous value among them, it
 * is an autoregression. An event that lacks any of the fields is left out. The fit is weighted least squares.
 */
final class Regression implements Density {
    private static final int MOST_GIVEN = 64;

    /** Which fields are given is for a person to say, so there is no first guess. */
    static final Family FAMILY = new Family(
            "regression", List.of("given", "intercepts", "slopes", "variances"), Regression::read, sample -> List.of());

    private final List<Field> fields;
    private final List<Field> given;
    private final double[] intercepts;
    private final double[][] slopes;
    private final double[] variances;
    private final double[] paddedIntercepts;
    private final double[][] byGiven;
    private final double[] factors;
    private final double[] logNorms;

    private Regression(
            List<Field> fields, List<Field> given, double[] intercepts, double[][] slopes, double[] variances) {
        this.fields = fields;
        this.given = given;
        this.intercepts = intercepts;
        this.slopes = slopes;
        this.variances = variances;
        paddedIntercepts = byState(state -> intercepts[state]);
        byGiven = Kernels.byColumn(slopes, slope -> slope);
        factors = byState(state -> Math.sqrt(0.5 / variances[state]));
        logNorms = byState(state -> -0.5 * Math.log(2 * Math.PI * variances[state]));
    }

    private double[] byState(IntToDoubleFunction value) {
        return Tables.byState(intercepts.length, value);
    }

    private static Density read(Parameters in) {
        Node node = in.node();
        List<String> given = node.get("given").names(MOST_GIVEN);
        if (in.fields().size() != 1 || given.contains(in.fields().get(0))) {
            throw node.fault(
                    "a regression has one field, which is not among those given. For its previous value, give an input that applies previous");
        }
        return new Regression(
                Field.all(in.fields(), Field.Kind.NUMBER),
                Field.all(given, Field.Kind.NUMBER),
                node.get("intercepts").numbers(in.states(), "state", -Limits.NUMBER, Limits.NUMBER),
                node.get("slopes")
                        .rows(
                                in.states(),
                                "state",
                                row -> row.numbers(given.size(), "given field", -Limits.NUMBER, Limits.NUMBER)),
                node.get("variances").numbers(in.states(), "state", Limits.LEAST_VARIANCE, 1e130));
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document()
                .with("given", Field.names(given))
                .with("intercepts", intercepts)
                .with("slopes", slopes)
                .with("variances", variances);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public List<Field> given() {
        return given;
    }

    @Override
    public int scratchRows() {
        return 1;
    }

    private boolean isComplete(double[] row, int at) {
        for (int i = 0; i <= byGiven.length; i++) {
            if (Double.isNaN(row[at + i])) {
                return false;
            }
        }
        return true;
    }

    /** Each state's mean, kept within the limit on numbers so that no square overflows. */
    private double[] means(double[] row, int at, double[] out) {
        System.arraycopy(paddedIntercepts, 0, out, 0, out.length);
        for (int g = 0; g < byGiven.length; g++) {
            Kernels.ACTIVE.addScaled(row[at + 1 + g], byGiven[g], out);
        }
        for (int j = 0; j < out.length; j++) {
            out[j] = Tables.withinLimits(out[j]);
        }
        return out;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        if (isComplete(row, at)) {
            Kernels.ACTIVE.squaredDistances(row[at], means(row, at, scratch[0]), factors, scratch[0]);
            Kernels.ACTIVE.addScaled(-1, scratch[0], out);
            Kernels.ACTIVE.addScaled(1, logNorms, out);
        }
    }

    /** As {@link WildDensity}, about each state's mean for the event in hand. */
    @Override
    public LogDensity wild() {
        double scale = Math.sqrt(Arrays.stream(variances).max().orElseThrow());
        double[] shared = byState(state -> 1 / scale);
        double[] norms = byState(state -> -Math.log(Math.PI * scale));
        return (row, at, out, scratch) -> {
            if (isComplete(row, at)) {
                LogKernels.addStudent(row[at], means(row, at, scratch[0]), shared, norms, 1, scratch[0], out);
            }
        };
    }

    /** The joint moments of the field and the given ones. */
    @Override
    public Moments statistics() {
        return new Moments(new double[1 + byGiven.length][logNorms.length], true);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        if (isComplete(row, at)) {
            ((Moments) into).add(row, at, weights);
        }
    }

    /** The model says nothing of the given fields, so they are taken to vary about zero, by just enough to show the slopes. */
    @Override
    public Statistics expected() {
        Moments moments = statistics();
        for (int state = 0; state < intercepts.length; state++) {
            double[] means = new double[1 + byGiven.length];
            double[][] covariances = new double[means.length][means.length];
            means[0] = intercepts[state];
            covariances[0][0] = variances[state];
            for (int g = 1; g < means.length; g++) {
                double slope = slopes[state][g - 1];
                covariances[g][g] = variances[state] / Math.max(1, slope * slope);
                covariances[g][0] = slope * covariances[g][g];
                covariances[0][0] += slope * covariances[g][0];
            }
            moments.add(state, 1, means, covariances);
        }
        return moments;
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        Moments moments = (Moments) statistics;
        double[] newIntercepts = intercepts.clone();
        double[][] newSlopes = slopes.clone();
        double[] newVariances = variances.clone();
        IntStream.range(0, intercepts.length)
                .filter(state -> moments.weight(0, state) > Moments.NEGLIGIBLE)
                .forEach(state -> {
                    double[][] covariances = moments.covariances(state);
                    double[] fitted = leastSquares(covariances);
                    newSlopes[state] = fitted;
                    newIntercepts[state] = Tables.withinLimits(moments.mean(0, state)
                            - IntStream.range(0, fitted.length)
                                    .mapToDouble(g -> fitted[g] * moments.mean(g + 1, state))
                                    .sum());
                    newVariances[state] = Math.max(
                            floors[at],
                            covariances[0][0]
                                    - IntStream.range(0, fitted.length)
                                            .mapToDouble(g -> fitted[g] * covariances[0][g + 1])
                                            .sum());
                });
        return new Regression(fields, given, newIntercepts, newSlopes, newVariances);
    }

    /** On correlations and by the pseudo-inverse, so that neither units nor given fields that repeat each other matter. */
    private double[] leastSquares(double[][] covariances) {
        int count = byGiven.length;
        double[] scales = IntStream.rangeClosed(1, count)
                .mapToDouble(g -> covariances[g][g] > 0 ? 1 / Math.sqrt(covariances[g][g]) : 0)
                .toArray();
        double[][] correlations =
                Tables.like(new double[count][count], (r, c) -> covariances[r + 1][c + 1] * scales[r] * scales[c]);
        RealVector solved = new SingularValueDecomposition(MatrixUtils.createRealMatrix(correlations))
                .getSolver()
                .solve(new ArrayRealVector(IntStream.range(0, count)
                        .mapToDouble(g -> covariances[0][g + 1] * scales[g])
                        .toArray()));
        return IntStream.range(0, count)
                .mapToDouble(g -> Tables.withinLimits(solved.getEntry(g) * scales[g]))
                .toArray();
    }

    /** A given field that is missing, as a previous value is at first, counts as zero. */
    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        double mean = intercepts[state];
        for (int g = 0; g < byGiven.length; g++) {
            mean += Double.isNaN(row[at + 1 + g]) ? 0 : slopes[state][g] * row[at + 1 + g];
        }
        row[at] = Tables.withinLimits(mean + Math.sqrt(variances[state]) * random.nextGaussian());
    }

    /** The mean where every given field is zero. */
    @Override
    public Summary summary() {
        double[][] means = Arrays.stream(intercepts)
                .mapToObj(intercept -> new double[] {intercept})
                .toArray(double[][]::new);
        return new Summary(means, Tables.like(means, (state, d) -> Math.sqrt(variances[state])));
    }

    @Override
    public int freeParameters() {
        return 2 + byGiven.length;
    }
}
