package dev.trellis.internal.math;

/**
 * The logarithm of 2^k m, with m near 1, as k ln 2 plus the series of 2 atanh((m - 1) / (m + 1)). Like {@link Exp}, it
 * gives the same bits in scalar and in vector code.
 */
final class Log {
    static final double LN2 = 0.6931471805599453;

    /** Adding this to a number's bits carries into the exponent where the mantissa passes the root of 2. */
    static final long CARRY = Double.doubleToRawLongBits(1) - Double.doubleToRawLongBits(Math.sqrt(0.5));

    static final long MANTISSA = (1L << 52) - 1;
    static final long ROOT_OF_HALF = Double.doubleToRawLongBits(Math.sqrt(0.5));

    /** A small whole number in the low bits of 2^52 is that number above 2^52. */
    static final long TWO_TO_52 = Double.doubleToRawLongBits(0x1p52);

    static final double BIAS = 0x1p52 + 1023;

    private Log() {}

    /** For a finite number from {@link Double#MIN_NORMAL} up. */
    static double of(double x) {
        long bits = Double.doubleToRawLongBits(x) + CARRY;
        double k = Double.longBitsToDouble((bits >>> 52) | TWO_TO_52) - BIAS;
        double m = Double.longBitsToDouble((bits & MANTISSA) + ROOT_OF_HALF);
        double s = (m - 1) / (m + 1);
        double z = s * s;
        double z2 = z * z;
        double z4 = z2 * z2;
        double low = (z * (2.0 / 7) + 2.0 / 5) * z2 + (z * (2.0 / 3) + 2);
        double middle = (z * (2.0 / 15) + 2.0 / 13) * z2 + (z * (2.0 / 11) + 2.0 / 9);
        double high = z * (2.0 / 19) + 2.0 / 17;
        return ((high * z4 + middle) * z4 + low) * s + k * LN2;
    }
}
