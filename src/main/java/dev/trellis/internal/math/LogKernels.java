package dev.trellis.internal.math;

/** Inner loops made of the kernels' logarithm and exponential. What {@link Kernels} says of padding holds for these too. */
public final class LogKernels {
    private LogKernels() {}

    /** Adds logNorms - power * log(1 + ((x - centres) * factors)^2) to out. */
    public static void addStudent(
            double x,
            double[] centres,
            double[] factors,
            double[] logNorms,
            double power,
            double[] spare,
            double[] out) {
        Kernels.ACTIVE.squaredDistances(x, centres, factors, spare);
        Kernels.ACTIVE.logarithm(spare, 1, spare);
        Kernels.ACTIVE.addScaled(-power, spare, out);
        Kernels.ACTIVE.addScaled(1, logNorms, out);
    }

    /** Adds factor * log(exp(first) + exp(second)) to out. The second must be finite. */
    public static void addLogSum(double factor, double[] first, double[] second, double[] spare, double[] out) {
        lesserOverGreater(first, second, spare);
        Kernels.ACTIVE.logarithm(spare, 1, spare);
        Kernels.ACTIVE.addGreater(factor, first, second, spare, out);
    }

    /** Sets first to weights * exp(first) / (exp(first) + exp(second)). The second must be finite. */
    public static void shareOfFirst(double[] first, double[] second, double[] weights, double[] spare) {
        lesserOverGreater(first, second, spare);
        for (int j = 0; j < first.length; j++) {
            first[j] = (first[j] > second[j] ? 1 : spare[j]) / (spare[j] + 1) * weights[j];
        }
    }

    private static void lesserOverGreater(double[] first, double[] second, double[] out) {
        Kernels.ACTIVE.negativeGap(first, second, out);
        Kernels.ACTIVE.exponentiate(out, 0, out);
    }
}
