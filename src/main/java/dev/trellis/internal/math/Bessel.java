package dev.trellis.internal.math;

/** The modified Bessel functions of the first kind, which Hipparchus does not have. */
public final class Bessel {
    /** From here on, the asymptotic series reaches a double's precision before its terms grow again. */
    private static final double LARGE = 25;

    private Bessel() {}

    /** I(order, x) exp(-x), for the orders 0 and 1 and x from 0 up. */
    public static double scaled(int order, double x) {
        double term = x >= LARGE ? 1 / Math.sqrt(2 * Math.PI * x) : Math.pow(x / 2, order) * Math.exp(-x);
        double sum = term;
        for (int k = 1; Math.abs(term) > 1e-17 * sum; k++) {
            term *= x >= LARGE ? (Math.pow(2 * k - 1, 2) - 4 * order) / (8 * k * x) : x * x / (4 * k * (k + order));
            sum += term;
        }
        return sum;
    }
}
