package dev.trellis.internal.math;

/** The inner loops of normal distributions. What {@link Kernels} says of padding and of the twins holds for these too. */
public interface GaussianKernels {
    GaussianKernels ACTIVE = Kernels.ACTIVE.gaussians();

    /**
     * Adds logNorm - ((x[at + d] - mean) * scale)^2 to out for each field d that is not NaN. The table holds three arrays
     * over states for each field, end to end: the means, the scales and the logNorms.
     */
    void addDiagonalGaussian(double[] x, int at, int fields, double[] table, double[] out);

    /**
     * Takes the squared length of W (x - mean) from out, over the listed fields. The rows of {@code whitening} are
     * the lower triangle of W, row by row.
     */
    void subtractWhitened(double[] x, int at, int[] fields, double[][] means, double[][] whitening, double[] out);

    /**
     * For each t below count whose x[at + t * stride] is not NaN, and with e that value less the centre, adds weights[t]
     * to total, weights[t] * e to first and weights[t] * e * e to second.
     */
    void addMoments(
            double[] x,
            int at,
            int stride,
            double[][] weights,
            int count,
            double[] centre,
            double[] total,
            double[] first,
            double[] second);

    /** Adds weights * (x - xCentre) * (y - yCentre) to out. */
    void addCrossMoment(double x, double[] xCentre, double y, double[] yCentre, double[] weights, double[] out);

    /**
     * Counts each value that is not NaN into running moments. These run across fields: three arrays as long as x, end to
     * end, of weights, means and variances.
     */
    void follow(double[] x, double weight, double[] moments);

    /**
     * Sets the first half of out to each value's squared distance from its own mean, in variances, and the second to those
     * variances. Where own has no weight, all stands in. A variance is raised to floor times that of all, and to least.
     * A value that is NaN, or whose field never varies, gets 0 and 1.
     */
    void deviations(double[] x, double[] own, double[] all, double floor, double least, double[] out);
}
