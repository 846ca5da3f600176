package dev.trellis.internal.math;

/** The Gaussian kernels in plain loops. */
final class ScalarGaussianKernels implements GaussianKernels {
    @Override
    public void addDiagonalGaussian(double[] x, int at, int fields, double[] table, double[] out) {
        int width = out.length;
        for (int d = 0; d < fields; d++) {
            double value = x[at + d];
            for (int j = 0, cell = 3 * width * d; j < width && !Double.isNaN(value); j++, cell++) {
                double z = (table[cell] - value) * table[cell + width];
                out[j] += table[cell + 2 * width] - z * z;
            }
        }
    }

    @Override
    public void subtractWhitened(
            double[] x, int at, int[] fields, double[][] means, double[][] whitening, double[] out) {
        for (int r = 0, cell = 0; r < fields.length; cell += ++r) {
            for (int j = 0; j < out.length; j++) {
                double z = 0;
                for (int c = 0; c <= r; c++) {
                    z += (means[fields[c]][j] - x[at + fields[c]]) * whitening[cell + c][j];
                }
                out[j] -= z * z;
            }
        }
    }

    @Override
    public void addMoments(
            double[] x,
            int at,
            int stride,
            double[][] weights,
            int count,
            double[] centre,
            double[] total,
            double[] first,
            double[] second) {
        for (int t = 0; t < count; t++) {
            double value = x[at + t * stride];
            for (int j = 0; j < total.length && !Double.isNaN(value); j++) {
                double error = value - centre[j];
                double weighted = error * weights[t][j];
                total[j] += weights[t][j];
                first[j] += weighted;
                second[j] += weighted * error;
            }
        }
    }

    @Override
    public void follow(double[] x, double weight, double[] moments) {
        int width = x.length;
        for (int j = 0; j < width; j++) {
            if (!Double.isNaN(x[j])) {
                moments[j] += weight;
                double share = weight / moments[j];
                double error = x[j] - moments[width + j];
                double step = error * share;
                moments[width + j] += step;
                moments[2 * width + j] = (1 - share) * (moments[2 * width + j] + error * step);
            }
        }
    }

    @Override
    public void deviations(double[] x, double[] own, double[] all, double floor, double least, double[] out) {
        int width = x.length;
        for (int j = 0; j < width; j++) {
            double spread = all[2 * width + j];
            boolean used = spread > 0 && !Double.isNaN(x[j]);
            double[] known = own[j] > 0 ? own : all;
            double error = x[j] - known[width + j];
            double variance = Math.max(known[2 * width + j], Math.max(spread * floor, least));
            out[j] = used ? error * error / variance : 0;
            out[width + j] = used ? variance : 1;
        }
    }

    @Override
    public void addCrossMoment(double x, double[] xCentre, double y, double[] yCentre, double[] weights, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] += (xCentre[j] - x) * (yCentre[j] - y) * weights[j];
        }
    }
}
