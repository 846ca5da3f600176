package dev.trellis.internal.math;

/**
 * The exponential as 2^k times a Taylor polynomial. The JDK's vector exponential may round one way when interpreted
 * and another when compiled, and a replay after a crash must give the same bits.
 */
final class Exp {
    static final double LEAST = -708;
    static final double LOG2_E = 1.4426950408889634;
    static final double LN2_HIGH = 0x1.62e42feep-1;
    static final double LN2_LOW = 0x1.a39ef35793c76p-33;

    /** Adding this rounds to an integer and leaves it, with the exponent's bias, in the low bits. */
    static final double ROUNDER = 0x1.8p52 + 1023;

    static final double C2 = 1.0 / 2;
    static final double C3 = C2 / 3;
    static final double C4 = C3 / 4;
    static final double C5 = C4 / 5;
    static final double C6 = C5 / 6;
    static final double C7 = C6 / 7;
    static final double C8 = C7 / 8;
    static final double C9 = C8 / 9;
    static final double C10 = C9 / 10;
    static final double C11 = C10 / 11;
    static final double C12 = C11 / 12;

    private Exp() {}

    static double of(double x) {
        if (x < LEAST) {
            return 0;
        }
        double rounded = x * LOG2_E + ROUNDER;
        double k = rounded - ROUNDER;
        double r = x - k * LN2_HIGH - k * LN2_LOW;
        double r2 = r * r;
        double r4 = r2 * r2;
        // In pairs, so that most of the products do not wait for each other.
        double low = (r * C3 + C2) * r2 + r;
        double middle = (r * C7 + C6) * r2 + (r * C5 + C4);
        double high = (r * C11 + C10) * r2 + (r * C9 + C8) + r4 * C12;
        return ((high * r4 + middle) * r4 + low + 1)
                * Double.longBitsToDouble(Double.doubleToRawLongBits(rounded) << 52);
    }
}
