package dev.trellis.internal.math;

import static dev.trellis.internal.math.VectorKernels.LANES;
import static dev.trellis.internal.math.VectorKernels.SPECIES;
import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;

/** The Gaussian kernels on the Vector API, under the rules of {@link VectorKernels}. */
final class VectorGaussianKernels implements GaussianKernels {
    @Override
    public void addDiagonalGaussian(double[] x, int at, int fields, double[] table, double[] out) {
        int width = out.length;
        for (int j = 0; j < width; j += LANES) {
            DoubleVector sum = fromArray(SPECIES, out, j);
            for (int d = 0, cell = j; d < fields; d++, cell += 3 * width) {
                // A missing value is multiplied away. After a branch round the sum, the compiler would put it on the
                // heap.
                boolean missing = Double.isNaN(x[at + d]);
                double value = missing ? 0 : x[at + d];
                double present = missing ? 0 : 1;
                DoubleVector z = fromArray(SPECIES, table, cell)
                        .sub(broadcast(SPECIES, value))
                        .mul(fromArray(SPECIES, table, cell + width));
                sum = sum.add(fromArray(SPECIES, table, cell + 2 * width)
                        .sub(z.mul(z))
                        .mul(broadcast(SPECIES, present)));
            }
            sum.intoArray(out, j);
        }
    }

    @Override
    public void subtractWhitened(
            double[] x, int at, int[] fields, double[][] means, double[][] whitening, double[] out) {
        for (int r = 0, cell = 0; r < fields.length; cell += ++r) {
            for (int j = 0; j < out.length; j += LANES) {
                DoubleVector z = broadcast(SPECIES, 0.0);
                for (int c = 0; c <= r; c++) {
                    int d = fields[c];
                    z = z.add(fromArray(SPECIES, means[d], j)
                            .sub(broadcast(SPECIES, x[at + d]))
                            .mul(fromArray(SPECIES, whitening[cell + c], j)));
                }
                fromArray(SPECIES, out, j).sub(z.mul(z)).intoArray(out, j);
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
        for (int j = 0; j < total.length; j += LANES) {
            DoubleVector middle = fromArray(SPECIES, centre, j);
            DoubleVector totals = fromArray(SPECIES, total, j);
            DoubleVector firsts = fromArray(SPECIES, first, j);
            DoubleVector seconds = fromArray(SPECIES, second, j);
            for (int t = 0; t < count; t++) {
                boolean missing = Double.isNaN(x[at + t * stride]);
                double value = missing ? 0 : x[at + t * stride];
                double present = missing ? 0 : 1;
                DoubleVector weight = fromArray(SPECIES, weights[t], j).mul(broadcast(SPECIES, present));
                DoubleVector error = broadcast(SPECIES, value).sub(middle);
                DoubleVector weighted = error.mul(weight);
                totals = totals.add(weight);
                firsts = firsts.add(weighted);
                seconds = seconds.add(weighted.mul(error));
            }
            totals.intoArray(total, j);
            firsts.intoArray(first, j);
            seconds.intoArray(second, j);
        }
    }

    @Override
    public void follow(double[] x, double weight, double[] moments) {
        int width = x.length;
        for (int j = 0; j < width; j += LANES) {
            DoubleVector value = fromArray(SPECIES, x, j);
            VectorMask<Double> present = value.compare(VectorOperators.EQ, value);
            DoubleVector before = fromArray(SPECIES, moments, j);
            DoubleVector mean = fromArray(SPECIES, moments, width + j);
            DoubleVector variance = fromArray(SPECIES, moments, 2 * width + j);
            DoubleVector after = before.add(broadcast(SPECIES, weight));
            DoubleVector share = broadcast(SPECIES, weight).div(after);
            DoubleVector error = value.sub(mean);
            DoubleVector step = error.mul(share);
            before.blend(after, present).intoArray(moments, j);
            mean.blend(mean.add(step), present).intoArray(moments, width + j);
            variance.blend(broadcast(SPECIES, 1.0).sub(share).mul(variance.add(error.mul(step))), present)
                    .intoArray(moments, 2 * width + j);
        }
    }

    @Override
    public void deviations(double[] x, double[] own, double[] all, double floor, double least, double[] out) {
        int width = x.length;
        for (int j = 0; j < width; j += LANES) {
            DoubleVector zero = broadcast(SPECIES, 0.0);
            DoubleVector value = fromArray(SPECIES, x, j);
            DoubleVector spread = fromArray(SPECIES, all, 2 * width + j);
            // A value less itself is NaN if it is missing, and otherwise zero.
            VectorMask<Double> used = spread.add(value.sub(value)).compare(VectorOperators.GT, zero);
            VectorMask<Double> seen = fromArray(SPECIES, own, j).compare(VectorOperators.GT, zero);
            DoubleVector error =
                    value.sub(fromArray(SPECIES, all, width + j).blend(fromArray(SPECIES, own, width + j), seen));
            DoubleVector variance = spread.blend(fromArray(SPECIES, own, 2 * width + j), seen);
            DoubleVector bar = spread.mul(broadcast(SPECIES, floor));
            bar = bar.blend(broadcast(SPECIES, least), bar.compare(VectorOperators.LT, broadcast(SPECIES, least)));
            variance = variance.blend(bar, variance.compare(VectorOperators.LT, bar));
            zero.blend(error.mul(error).div(variance), used).intoArray(out, j);
            broadcast(SPECIES, 1.0).blend(variance, used).intoArray(out, width + j);
        }
    }

    @Override
    public void addCrossMoment(double x, double[] xCentre, double y, double[] yCentre, double[] weights, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector product = fromArray(SPECIES, xCentre, j)
                    .sub(broadcast(SPECIES, x))
                    .mul(fromArray(SPECIES, yCentre, j).sub(broadcast(SPECIES, y)));
            fromArray(SPECIES, out, j)
                    .add(product.mul(fromArray(SPECIES, weights, j)))
                    .intoArray(out, j);
        }
    }
}
