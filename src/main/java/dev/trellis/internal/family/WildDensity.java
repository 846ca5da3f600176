package dev.trellis.internal.family;

import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.LogKernels;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The density of wild readings: a Cauchy density for each field, about the state's own mean. All states share one scale,
 * the largest deviation. A reading far from every state is then about as likely in each, and says almost nothing, whereas
 * heavy tails of each state's own scale would hand it to the widest.
 */
final class WildDensity implements LogDensity {
    private final double[][] centres;
    private final double[][] factors;
    private final double[][] logNorms;

    /** For a zero that has a probability and not a density, so that the field's unit plays no part. */
    private final double[][] logNormsOfZero;

    WildDensity(Density.Summary summary, boolean massAtZero) {
        this(summary, Parameters.LEAST_SCALE, massAtZero);
    }

    /** A count's scale is at least one, so that the density of a whole number can stand for its probability. */
    static WildDensity ofCounts(Density.Summary summary) {
        return new WildDensity(summary, 1, false);
    }

    private WildDensity(Density.Summary summary, double leastScale, boolean massAtZero) {
        double[][] means = summary.means();
        double[] scales = IntStream.range(0, means[0].length)
                .mapToDouble(d -> Arrays.stream(summary.deviations())
                        .mapToDouble(state -> state[d])
                        .reduce(leastScale, Math::max))
                .toArray();
        centres = Kernels.byColumn(means, mean -> mean);
        factors = Tables.columns(means, (state, d) -> 1 / scales[d]);
        logNorms = Tables.columns(means, (state, d) -> -Math.log(Math.PI * scales[d]));
        logNormsOfZero = massAtZero ? Tables.columns(means, (state, d) -> -Math.log(Math.PI)) : logNorms;
    }

    @Override
    public int scratchRows() {
        return 1;
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        for (int d = 0; d < centres.length; d++) {
            double value = row[at + d];
            if (!Double.isNaN(value)) {
                LogKernels.addStudent(
                        value,
                        centres[d],
                        factors[d],
                        value == 0 ? logNormsOfZero[d] : logNorms[d],
                        1,
                        scratch[0],
                        out);
            }
        }
    }
}
