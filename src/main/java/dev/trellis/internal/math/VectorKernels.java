package dev.trellis.internal.math;

import static jdk.incubator.vector.DoubleVector.broadcast;
import static jdk.incubator.vector.DoubleVector.fromArray;

import java.util.Arrays;
import java.util.stream.IntStream;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/**
 * The kernels on the Vector API. They use no fused multiply-add, which would round unlike the scalar twin. No method here
 * takes or returns a vector, because the compiler would put it on the heap whenever it chose not to inline the call.
 */
final class VectorKernels implements Kernels {
    static final VectorSpecies<Double> SPECIES = DoubleVector.SPECIES_PREFERRED;
    static final int LANES = SPECIES.length();
    private static final double[] LANE_NUMBERS =
            IntStream.range(0, LANES).asDoubleStream().toArray();

    /** With so few states, setting up a loop would cost more than its work, so they get straight code. */
    private static final int FEW = 4;

    /** Up to this width a matrix stays in cache however it is walked. */
    private static final int NARROW = 96;

    @Override
    public int lanes() {
        return LANES;
    }

    @Override
    public void combine(double[] weights, double[][] rows, int count, double[] out) {
        if (out.length == LANES && count <= FEW) {
            combineFew(weights, rows, count, out);
            return;
        }
        if (out.length > NARROW) {
            combineByRows(weights, rows, count, out);
            return;
        }
        int j = 0;
        for (; j + 4 * LANES <= out.length; j += 4 * LANES) {
            combineFourVectors(weights, rows, count, out, j);
        }
        for (; j < out.length; j += LANES) {
            DoubleVector sum = broadcast(SPECIES, 0.0);
            for (int i = 0; i < count; i++) {
                sum = sum.add(fromArray(SPECIES, rows[i], j).mul(broadcast(SPECIES, weights[i])));
            }
            sum.intoArray(out, j);
        }
    }

    private static void combineFew(double[] weights, double[][] rows, int count, double[] out) {
        broadcast(SPECIES, 0.0)
                .add(fromArray(SPECIES, rows[0], 0).mul(broadcast(SPECIES, weights[0])))
                .add(fromArray(SPECIES, rows[count > 1 ? 1 : 0], 0).mul(broadcast(SPECIES, count > 1 ? weights[1] : 0)))
                .add(fromArray(SPECIES, rows[count > 2 ? 2 : 0], 0).mul(broadcast(SPECIES, count > 2 ? weights[2] : 0)))
                .add(fromArray(SPECIES, rows[count > 3 ? 3 : 0], 0).mul(broadcast(SPECIES, count > 3 ? weights[3] : 0)))
                .intoArray(out, 0);
    }

    private static void combineFourVectors(double[] weights, double[][] rows, int count, double[] out, int j) {
        DoubleVector a = broadcast(SPECIES, 0.0);
        DoubleVector b = a;
        DoubleVector c = a;
        DoubleVector d = a;
        for (int i = 0; i < count; i++) {
            DoubleVector weight = broadcast(SPECIES, weights[i]);
            double[] row = rows[i];
            a = a.add(fromArray(SPECIES, row, j).mul(weight));
            b = b.add(fromArray(SPECIES, row, j + LANES).mul(weight));
            c = c.add(fromArray(SPECIES, row, j + 2 * LANES).mul(weight));
            d = d.add(fromArray(SPECIES, row, j + 3 * LANES).mul(weight));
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
        DoubleVector a = broadcast(SPECIES, weights[i]);
        DoubleVector b = broadcast(SPECIES, weights[i + 1]);
        DoubleVector c = broadcast(SPECIES, weights[i + 2]);
        DoubleVector d = broadcast(SPECIES, weights[i + 3]);
        double[] rowA = rows[i];
        double[] rowB = rows[i + 1];
        double[] rowC = rows[i + 2];
        double[] rowD = rows[i + 3];
        for (int j = 0; j < out.length; j += LANES) {
            fromArray(SPECIES, out, j)
                    .add(fromArray(SPECIES, rowA, j).mul(a))
                    .add(fromArray(SPECIES, rowB, j).mul(b))
                    .add(fromArray(SPECIES, rowC, j).mul(c))
                    .add(fromArray(SPECIES, rowD, j).mul(d))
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
            DoubleVector top = fromArray(SPECIES, scores, j).add(fromArray(SPECIES, stay, j));
            DoubleVector winner = fromArray(SPECIES, LANE_NUMBERS, 0).add(broadcast(SPECIES, (double) j));
            for (int s = 0; s < count; s++) {
                int i = sources[s];
                DoubleVector score = fromArray(SPECIES, rows[i], j).add(broadcast(SPECIES, scores[i]));
                VectorMask<Double> wins = score.compare(VectorOperators.GT, top);
                top = top.blend(score, wins);
                winner = winner.blend(broadcast(SPECIES, (double) i), wins);
            }
            top.intoArray(best, j);
            winner.intoArray(from, j);
        }
    }

    private static void maximiseByRows(
            double[] scores, double[] stay, double[][] rows, int[] sources, int count, double[] best, double[] from) {
        for (int j = 0; j < best.length; j += LANES) {
            fromArray(SPECIES, scores, j).add(fromArray(SPECIES, stay, j)).intoArray(best, j);
            fromArray(SPECIES, LANE_NUMBERS, 0)
                    .add(broadcast(SPECIES, (double) j))
                    .intoArray(from, j);
        }
        for (int s = 0; s < count; s++) {
            challenge(sources[s], scores[sources[s]], rows[sources[s]], best, from);
        }
    }

    private static void challenge(int source, double sourceScore, double[] row, double[] best, double[] from) {
        DoubleVector offset = broadcast(SPECIES, sourceScore);
        DoubleVector name = broadcast(SPECIES, (double) source);
        for (int j = 0; j < best.length; j += LANES) {
            DoubleVector score = fromArray(SPECIES, row, j).add(offset);
            DoubleVector top = fromArray(SPECIES, best, j);
            VectorMask<Double> wins = score.compare(VectorOperators.GT, top);
            top.blend(score, wins).intoArray(best, j);
            fromArray(SPECIES, from, j).blend(name, wins).intoArray(from, j);
        }
    }

    @Override
    public int score(double[] best, double shift, double[] logs, int count, double[] out) {
        fromArray(SPECIES, best, 0)
                .sub(broadcast(SPECIES, shift))
                .add(fromArray(SPECIES, logs, 0))
                .intoArray(out, 0);
        for (int j = LANES; j < out.length; j += LANES) {
            fromArray(SPECIES, best, j)
                    .sub(broadcast(SPECIES, shift))
                    .add(fromArray(SPECIES, logs, j))
                    .intoArray(out, j);
        }
        return Probabilities.argMaxOfLogs(out, count);
    }

    @Override
    public void multiply(double[] factors, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            fromArray(SPECIES, out, j).mul(fromArray(SPECIES, factors, j)).intoArray(out, j);
        }
    }

    @Override
    public void divide(double[] dividends, double[] divisors, double least, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector divisor = fromArray(SPECIES, divisors, j);
            // By the reciprocal, so that the slow division need not wait for the dividends.
            broadcast(SPECIES, 1.0)
                    .div(divisor)
                    .mul(fromArray(SPECIES, dividends, j))
                    .blend(broadcast(SPECIES, 0.0), divisor.compare(VectorOperators.LT, broadcast(SPECIES, least)))
                    .intoArray(out, j);
        }
    }

    @Override
    public void addScaled(double factor, double[] values, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            fromArray(SPECIES, out, j)
                    .add(fromArray(SPECIES, values, j).mul(broadcast(SPECIES, factor)))
                    .intoArray(out, j);
        }
    }

    @Override
    public void addOuter(double[][] weights, double[][] values, int count, double[][] rows) {
        int i = 0;
        for (; i + 4 <= rows.length; i += 4) {
            for (int j = 0; j < rows[i].length; j += LANES) {
                addOuterToFourRows(weights, values, count, rows, i, j);
            }
        }
        for (; i < rows.length; i++) {
            for (int t = 0; t < count; t++) {
                addScaled(weights[t][i], values[t], rows[i]);
            }
        }
    }

    private static void addOuterToFourRows(
            double[][] weights, double[][] values, int count, double[][] rows, int i, int j) {
        DoubleVector a = fromArray(SPECIES, rows[i], j);
        DoubleVector b = fromArray(SPECIES, rows[i + 1], j);
        DoubleVector c = fromArray(SPECIES, rows[i + 2], j);
        DoubleVector d = fromArray(SPECIES, rows[i + 3], j);
        for (int t = 0; t < count; t++) {
            DoubleVector value = fromArray(SPECIES, values[t], j);
            double[] weight = weights[t];
            a = a.add(value.mul(broadcast(SPECIES, weight[i])));
            b = b.add(value.mul(broadcast(SPECIES, weight[i + 1])));
            c = c.add(value.mul(broadcast(SPECIES, weight[i + 2])));
            d = d.add(value.mul(broadcast(SPECIES, weight[i + 3])));
        }
        a.intoArray(rows[i], j);
        b.intoArray(rows[i + 1], j);
        c.intoArray(rows[i + 2], j);
        d.intoArray(rows[i + 3], j);
    }

    @Override
    public void exponentiate(double[] logs, double shift, double[] out) {
        if (out.length == LANES) {
            exponentiate(logs, shift, out, 0);
            return;
        }
        for (int j = 0; j < out.length; j += LANES) {
            exponentiate(logs, shift, out, j);
        }
    }

    private static void exponentiate(double[] logs, double shift, double[] out, int j) {
        DoubleVector x = fromArray(SPECIES, logs, j).sub(broadcast(SPECIES, shift));
        x.intoArray(logs, j);
        DoubleVector rounded = x.mul(broadcast(SPECIES, Exp.LOG2_E)).add(broadcast(SPECIES, Exp.ROUNDER));
        DoubleVector k = rounded.sub(broadcast(SPECIES, Exp.ROUNDER));
        DoubleVector r = x.sub(k.mul(broadcast(SPECIES, Exp.LN2_HIGH))).sub(k.mul(broadcast(SPECIES, Exp.LN2_LOW)));
        DoubleVector r2 = r.mul(r);
        DoubleVector r4 = r2.mul(r2);
        DoubleVector low = r.mul(broadcast(SPECIES, Exp.C3))
                .add(broadcast(SPECIES, Exp.C2))
                .mul(r2)
                .add(r);
        DoubleVector middle = r.mul(broadcast(SPECIES, Exp.C7))
                .add(broadcast(SPECIES, Exp.C6))
                .mul(r2)
                .add(r.mul(broadcast(SPECIES, Exp.C5)).add(broadcast(SPECIES, Exp.C4)));
        DoubleVector high = r.mul(broadcast(SPECIES, Exp.C11))
                .add(broadcast(SPECIES, Exp.C10))
                .mul(r2)
                .add(r.mul(broadcast(SPECIES, Exp.C9)).add(broadcast(SPECIES, Exp.C8)))
                .add(r4.mul(broadcast(SPECIES, Exp.C12)));
        DoubleVector power =
                rounded.reinterpretAsLongs().lanewise(VectorOperators.LSHL, 52).reinterpretAsDoubles();
        high.mul(r4)
                .add(middle)
                .mul(r4)
                .add(low)
                .add(broadcast(SPECIES, 1.0))
                .mul(power)
                .blend(broadcast(SPECIES, 0.0), x.compare(VectorOperators.LT, broadcast(SPECIES, Exp.LEAST)))
                .intoArray(out, j);
    }

    @Override
    public GaussianKernels gaussians() {
        return new VectorGaussianKernels();
    }

    @Override
    public void logarithm(double[] values, double plus, double[] out) {
        for (int j = 0; j < values.length; j += LANES) {
            LongVector bits = fromArray(SPECIES, values, j)
                    .add(broadcast(SPECIES, plus))
                    .reinterpretAsLongs()
                    .add(Log.CARRY);
            DoubleVector k = bits.lanewise(VectorOperators.LSHR, 52)
                    .or(Log.TWO_TO_52)
                    .reinterpretAsDoubles()
                    .sub(broadcast(SPECIES, Log.BIAS));
            DoubleVector m = bits.and(Log.MANTISSA).add(Log.ROOT_OF_HALF).reinterpretAsDoubles();
            DoubleVector s = m.sub(broadcast(SPECIES, 1.0)).div(m.add(broadcast(SPECIES, 1.0)));
            DoubleVector z = s.mul(s);
            DoubleVector z2 = z.mul(z);
            DoubleVector z4 = z2.mul(z2);
            DoubleVector low = z.mul(broadcast(SPECIES, 2.0 / 7))
                    .add(broadcast(SPECIES, 2.0 / 5))
                    .mul(z2)
                    .add(z.mul(broadcast(SPECIES, 2.0 / 3)).add(broadcast(SPECIES, 2.0)));
            DoubleVector middle = z.mul(broadcast(SPECIES, 2.0 / 15))
                    .add(broadcast(SPECIES, 2.0 / 13))
                    .mul(z2)
                    .add(z.mul(broadcast(SPECIES, 2.0 / 11)).add(broadcast(SPECIES, 2.0 / 9)));
            DoubleVector high = z.mul(broadcast(SPECIES, 2.0 / 19)).add(broadcast(SPECIES, 2.0 / 17));
            high.mul(z4)
                    .add(middle)
                    .mul(z4)
                    .add(low)
                    .mul(s)
                    .add(k.mul(broadcast(SPECIES, Log.LN2)))
                    .intoArray(out, j);
        }
    }

    @Override
    public void squaredDistances(double x, double[] centres, double[] factors, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector z =
                    fromArray(SPECIES, centres, j).sub(broadcast(SPECIES, x)).mul(fromArray(SPECIES, factors, j));
            z.mul(z).intoArray(out, j);
        }
    }

    @Override
    public void negativeGap(double[] first, double[] second, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            fromArray(SPECIES, first, j)
                    .sub(fromArray(SPECIES, second, j))
                    .abs()
                    .neg()
                    .intoArray(out, j);
        }
    }

    @Override
    public void addGreater(double factor, double[] first, double[] second, double[] extra, double[] out) {
        for (int j = 0; j < out.length; j += LANES) {
            DoubleVector one = fromArray(SPECIES, first, j);
            DoubleVector other = fromArray(SPECIES, second, j);
            DoubleVector sum =
                    other.blend(one, one.compare(VectorOperators.GT, other)).add(fromArray(SPECIES, extra, j));
            fromArray(SPECIES, out, j).add(sum.mul(broadcast(SPECIES, factor))).intoArray(out, j);
        }
    }
}
