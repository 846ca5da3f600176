package dev.trellis.math;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** The kernels on the Vector API. They use no fused multiply-add, which would round unlike the scalar twin. */
final class VectorKernels implements Kernels {
    private static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
    private static final int LANES = SPECIES.length();
    private static final double[] LANE_NUMBERS =
            IntStream.range(0, LANES).asDoubleStream().toArray();

    /** Up to this width a matrix stays in cache however it is walked. */
    private static final int NARROW = 96;

    @Override
    public int lanes() {
        return LANES;
    }

    private static DoubleVector load(double[] array, int at) {
        return DoubleVector.fromArray(SPECIES, array, at);
    }

    private static DoubleVector all(double value) {
        return DoubleVector.broadcast(SPECIES, value);
    }

    @Override
    public void combine(double[] weights, double[][] rows, int count, double[] out) {
        if (out.length > NARROW) {
            combineByRows(weights, rows, count, out);
            return;
        }
        int j = 0;
        for (; j + 4 * LANES <= out.length; j += 4 * LANES) {
            combineFourVectors(weights, rows, count, out, j);
        }
        for (; j < out.length; j += LANES) {
            DoubleVector sum = all(0);
            for (int i = 0; i < count; i++) {
                sum = sum.add(load(rows[i], j).mul(all(weights[i])));
            }
            sum.intoArray(out, j);
        }
    }

    private static void combineFourVectors(double[] weights, double[][] rows, int count, double[] out, int j) {
        DoubleVector a = all(0);
        DoubleVector b = a;
        DoubleVector c = a;
        DoubleVector d = a;
        for (int i = 0; i < count; i++) {
            DoubleVector weight = all(weights[i]);
            double[] row = rows[i];
            a = a.add(load(row, j).mul(weight));
            b = b.add(load(row, j + LANES).mul(weight));
            c = c.add(load(row, j + 2 * LANES).mul(weight));
            d = d.add(load(row, j + 3 * LANES).mul(weight));
        }
        a.intoArray(out, j);
        b.intoArray(out, j + LANES);
        c.intoArray(out, j + 2 * LANES);
        d.intoArray(out, j + 3 * LANES);
    }

    private void combineByRows(double[] weights, double[][] rows, int count, double[] out) {
        Arrays.fill(out, 0);
        int i = 0;
        for (; i + 4 <= count; i += 4) {
            addFourRows(weights, rows, i, out);
        }
        for (; i < count; i++) {
            addScaled(weights[i], rows[i], out);
        }
    }

    private static void addFourRows(double[] weights, double[][] rows, int i, double[] out) {
        DoubleVector a = all(weights[i]);
        DoubleVector b = all(weights[i + 1]);
        DoubleVector c = all(weights[i + 2]);
        DoubleVector d = all(weights[i + 3]);
        double[] rowA = rows[i];
        double[] rowB = rows[i + 1];
        double[] rowC = rows[i + 2];
        double[] rowD = rows[i + 3];
        for (int j = 0; j < out.length; j += LANES) {
            load(out, j)
                    .add(load(rowA, j).mul(a))
                    .add(load(rowB, j).mul(b))
                    .add(load(rowC, j).mul(c))
                    .add(load(rowD, j).mul(d))
                    .intoArray(out, j);
        }
    }

    @Override
    public void maximise(
            double[] scores, double[] stay, double[][] rows, int[] sources, int count, double[] best, double[] from) {
        if (best.length > NARROW) {
            maximiseByRows(scores, stay, rows, sources, count, best, from);
            return;
        }
        for (int j = 0; j < best.length; j += LANES) {
            DoubleVector top = load(scores, j).add(load(stay, j));
            DoubleVector winner = load(LANE_NUMBERS, 0).add(all(j));
            for (int s = 0; s < count; s++) {
                int i = sources[s];
                DoubleVector score = load(rows[i], j).add(all(scores[i]));
                VectorMask<Double> wins = score.compare(VectorOperators.GT, top);
                top = top.blend(score, wins);
                winner = winner.blend(all(i), wins);
            }
            top.intoArray(best, j);
            winner.intoArray(from, j);
        }
    }

    private static void maximiseByRows(
            double[] scores, double[] stay, double[][] rows, int[] sources, int count, double[] best, double[] from) {
        for (int j = 0; j < best.length; j += LANES) {
            load(scores, j).add(load(stay, j)).intoArray(best, j);
            load(LANE_NUMBERS, 0).add(all(j)).intoArray(from, j);
        }
        for (int s = 0; s < count; s++) {
            challenge(sources[s], scores[sources[s]], rows[sources[s]], best, from);
        }
    }

    private static void challenge(int source, double sourceScore, double[] row, double[] best, double[] from) {
        DoubleVector offset = all(sourceScore);
        DoubleVector name = all(source);
        for (int j = 0; j < best.length; j += LANES) {
            DoubleVector score = load(row, j).add(offset);
            DoubleVector top = load(best, j);
            VectorMask<Double> wins = score.compare(VectorOperators.GT, top);
            top.blend(score, wins).intoArray(best, j);
            load(from, j).blend(name, wins).intoArray(from, j);
        }
    }

    @Override
    public int score(double[] best, double shift, double[] logs, int count, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            load(best, j).sub(all(shift)).add(load(logs, j)).intoArray(out, j);
        }
        return Probabilities.argMax(out, count);
    }

    @Override
    public void multiply(double[] factors, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            load(out, j).mul(load(factors, j)).intoArray(out, j);
        }
    }

    @Override
    public void divide(double[] dividends, double[] divisors, double least, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector divisor = load(divisors, j);
            load(dividends, j)
                    .div(divisor)
                    .blend(all(0), divisor.compare(VectorOperators.LT, all(least)))
                    .intoArray(out, j);
        }
    }

    @Override
    public void addScaled(double factor, double[] values, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            load(out, j).add(load(values, j).mul(all(factor))).intoArray(out, j);
        }
    }

    @Override
    public void addOuter(double[] weights, int count, double[] values, double[][] rows) {
        for (int j = 0; j < values.length; j += LANES) {
            DoubleVector value = load(values, j);
            for (int i = 0; i < count; i++) {
                double[] row = rows[i];
                load(row, j).add(value.mul(all(weights[i]))).intoArray(row, j);
            }
        }
    }

    @Override
    public void exponentiate(double[] logs, double shift, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector x = load(logs, j).sub(shift);
            x.intoArray(logs, j);
            DoubleVector rounded = x.mul(Exp.LOG2_E).add(Exp.ROUNDER);
            DoubleVector k = rounded.sub(Exp.ROUNDER);
            DoubleVector r = x.sub(k.mul(Exp.LN2_HIGH)).sub(k.mul(Exp.LN2_LOW));
            DoubleVector r2 = r.mul(r);
            DoubleVector even = r2.mul(Exp.C12)
                    .add(Exp.C10)
                    .mul(r2)
                    .add(Exp.C8)
                    .mul(r2)
                    .add(Exp.C6)
                    .mul(r2)
                    .add(Exp.C4)
                    .mul(r2)
                    .add(Exp.C2);
            DoubleVector odd = r2.mul(Exp.C11)
                    .add(Exp.C9)
                    .mul(r2)
                    .add(Exp.C7)
                    .mul(r2)
                    .add(Exp.C5)
                    .mul(r2)
                    .add(Exp.C3);
            DoubleVector power = rounded.reinterpretAsLongs()
                    .lanewise(VectorOperators.LSHL, 52)
                    .reinterpretAsDoubles();
            odd.mul(r)
                    .add(even)
                    .mul(r2)
                    .add(r)
                    .add(1)
                    .mul(power)
                    .blend(all(0), x.compare(VectorOperators.LT, all(Exp.LEAST)))
                    .intoArray(out, j);
        }
    }

    @Override
    public void addDiagonalGaussian(
            double[] x, int at, double[][] means, double[][] scales, double[][] logNorms, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector sum = load(out, j);
            for (int d = 0; d < means.length; d++) {
                double value = x[at + d];
                if (!Double.isNaN(value)) {
                    DoubleVector z = load(means[d], j).sub(all(value)).mul(load(scales[d], j));
                    sum = sum.add(load(logNorms[d], j).sub(z.mul(z)));
                }
            }
            sum.intoArray(out, j);
        }
    }

    @Override
    public void subtractWhitened(
            double[] x, int at, int[] fields, double[][] means, double[][] whitening, double[] out) {
        for (int r = 0, cell = 0; r < fields.length; cell += ++r) {
            for (int j = 0; j < out.length; j += LANES) {
                DoubleVector z = all(0);
                for (int c = 0; c <= r; c++) {
                    int d = fields[c];
                    z = z.add(load(means[d], j).sub(all(x[at + d])).mul(load(whitening[cell + c], j)));
                }
                load(out, j).sub(z.mul(z)).intoArray(out, j);
            }
        }
    }

    @Override
    public void addMoments(
            double x, double[] weights, double[] centre, double[] total, double[] first, double[] second) {
        for (int j = 0; j < total.length; j += LANES) {
            DoubleVector weight = load(weights, j);
            DoubleVector error = all(x).sub(load(centre, j));
            DoubleVector weighted = error.mul(weight);
            load(total, j).add(weight).intoArray(total, j);
            load(first, j).add(weighted).intoArray(first, j);
            load(second, j).add(weighted.mul(error)).intoArray(second, j);
        }
    }

    @Override
    public void addCrossMoment(double x, double[] xCentre, double y, double[] yCentre, double[] weights, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector product =
                    load(xCentre, j).sub(all(x)).mul(load(yCentre, j).sub(all(y)));
            load(out, j).add(product.mul(load(weights, j))).intoArray(out, j);
        }
    }
}
