package dev.trellis.internal.math;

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
        return Probabilities.argMaxOfLogs(out, count);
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
    public GaussianKernels gaussians() {
        return new ScalarGaussianKernels();
    }

    @Override
    public void logarithm(double[] values, double plus, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] = Log.of(values[j] + plus);
        }
    }

    @Override
    public void squaredDistances(double x, double[] centres, double[] factors, double[] out) {
        for (int j = 0; j < out.length; j++) {
            double z = (centres[j] - x) * factors[j];
            out[j] = z * z;
        }
    }

    @Override
    public void negativeGap(double[] first, double[] second, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] = -Math.abs(first[j] - second[j]);
        }
    }

    @Override
    public void addGreater(double factor, double[] first, double[] second, double[] extra, double[] out) {
        for (int j = 0; j < out.length; j++) {
            out[j] += ((first[j] > second[j] ? first[j] : second[j]) + extra[j]) * factor;
        }
    }
}
