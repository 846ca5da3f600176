package dev.trellis.internal.math;

import static java.lang.Double.NEGATIVE_INFINITY;

import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.hipparchus.special.Gamma;

/** Arithmetic on short arrays of probabilities and of their logarithms. */
public final class Probabilities {
    private static final double[] LOG_FACTORIALS =
            IntStream.range(0, 256).mapToDouble(n -> Gamma.logGamma(n + 1.0)).toArray();

    private Probabilities() {}

    /** The sum from first to last, without the compensation of a stream, so that it is the same everywhere. */
    public static double sum(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }

    /** The first index below count that holds the greatest value. */
    public static int argMax(double[] values, int count) {
        int best = 0;
        double top = values[0];
        for (int i = 1; i < count; i++) {
            if (values[i] > top) {
                top = values[i];
                best = i;
            }
        }
        return best;
    }

    /** As {@link #argMax}, for values up to zero. Among a few it compares bits, because branches would be taken at random. */
    static int argMaxOfLogs(double[] logs, int count) {
        if (count > 16) {
            return argMax(logs, count);
        }
        int best = 0;
        long least = cost(logs[0]);
        for (int i = 1; i < count; i++) {
            long gap = cost(logs[i]) - least;
            long wins = gap >> 63;
            least += gap & wins;
            best ^= (best ^ i) & (int) wins;
        }
        return best;
    }

    /** The bits of a number up to zero, without its sign. The greater of two such numbers has the smaller cost. */
    public static long cost(double log) {
        return Double.doubleToRawLongBits(log) & Long.MAX_VALUE;
    }

    /** The greatest of the first count values; minus infinity if there are none. */
    public static double max(double[] values, int count) {
        if (count >= 1 && count <= 4) {
            // Without a loop, and in two independent halves.
            return Math.max(
                    Math.max(values[0], values[count - 1]), Math.max(values[count >> 1], values[(count - 1) >> 1]));
        }
        double top = NEGATIVE_INFINITY;
        for (int i = 0; i < count; i++) {
            top = Math.max(top, values[i]);
        }
        return top;
    }

    /** The logarithm of the sum of the exponentials of the first count values. */
    public static double logSum(double[] logs, int count) {
        double top = max(logs, count);
        if (top == NEGATIVE_INFINITY || count == 1) {
            return top;
        }
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += Exp.of(logs[i] - top);
        }
        return top + Math.log(sum);
    }

    /** Divides by the sum in place, unless it is zero, and returns the sum. */
    public static double normalise(double[] weights) {
        double sum = sum(weights);
        for (int i = 0; sum > 0 && i < weights.length; i++) {
            weights[i] /= sum;
        }
        return sum;
    }

    /** The counts as a distribution, in place, or the fallback where nothing was counted. */
    public static double[] normalisedOr(double[] counts, double[] fallback) {
        return normalise(counts) > 0 ? counts : fallback;
    }

    /** Draws an index with the given probabilities. */
    public static int draw(double[] probabilities, RandomGenerator random) {
        double left = random.nextDouble();
        int last = 0;
        for (int i = 0; i < probabilities.length && left >= 0; i++) {
            if (probabilities[i] > 0) {
                last = i;
                left -= probabilities[i];
            }
        }
        return last;
    }

    /** The exponential of a number up to 0; zero below -708. */
    public static double exp(double log) {
        return Exp.of(log);
    }

    /** The logarithm of the factorial of a whole number. */
    public static double logFactorial(double n) {
        return n < LOG_FACTORIALS.length ? LOG_FACTORIALS[(int) n] : Gamma.logGamma(n + 1);
    }
}
