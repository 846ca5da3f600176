package dev.trellis.math;

import java.util.Arrays;

/** The kernels in plain loops. */
final class ScalarKernels implements Kernels {
    @Override
    public int lanes() {
        return 1;
    }

    @Override
    public void combine(double[] weights, double[][] rows, int count, double[] out) {
        Arrays.fill(out, 0);
        for (int i = 0; i < count; i++) {
            addScaled(weights[i], rows[i], out);
        }
    }

    @Override
    public void maximise(
            double[] scores, double[] stay, double[][] rows, int[] sources, int count, double[] best, double[] from) {
        for (int j = 0; j < best.length; j++) {
            best[j] = scores[j] + stay[j];
            from[j] = j;
        }
        for (int s = 0; s < count; s++) {
            int i = sources[s];
            double[] row = rows[i];
            for (int j = 0; j < best.length; j++) {
                double score = row[j] + scores[i];
                if (score > best[j]) {
                    best[j] = score;
                    from[j] = i;
                }
            }
        }
    }

    @Override
    public int score(double[] best, double shift, double[] logs, int count, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] = best[j] - shift + logs[j];
        }
        return Probabilities.argMax(out, count);
    }

    @Override
    public void multiply(double[] factors, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] *= factors[j];
        }
    }

    @Override
    public void divide(double[] dividends, double[] divisors, double least, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] = divisors[j] < least ? 0 : 1 / divisors[j] * dividends[j];
        }
    }

    @Override
    public void addScaled(double factor, double[] values, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] += values[j] * factor;
        }
    }

    @Override
    public void addOuter(double[][] weights, double[][] values, int count, double[][] rows) {
        for (int t = 0; t < count; t++) {
            for (int i = 0; i < rows.length; i++) {
                addScaled(weights[t][i], values[t], rows[i]);
            }
        }
    }

    @Override
    public void exponentiate(double[] logs, double shift, double[] out) {
        for (int j = 0; j < out.length; j++) {
            logs[j] -= shift;
            out[j] = Exp.of(logs[j]);
        }
    }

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
    public void addMoments(double[] x, int at, int stride, double[][] weights, int count, double[] centre, double[] total, double[] first, double[] second) {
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
    public void addCrossMoment(double x, double[] xCentre, double y, double[] yCentre, double[] weights, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] += (xCentre[j] - x) * (yCentre[j] - y) * weights[j];
        }
    }
}
