package dev.trellis.internal.format;

import dev.trellis.internal.math.Probabilities;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** Tells a row of probabilities that was rounded from one that is wrong. */
public final class Rounding {
    /** An error that passes however many digits were written. */
    static final double ALWAYS = 1e-3;

    private static final double NEVER = 0.021;
    private static final double EXACT = 1e-12;

    private Rounding() {}

    /** Makes the row sum to 1, or returns false if rounding does not explain why it does not. */
    public static boolean renormalise(double[] row) {
        double error = Math.abs(Probabilities.sum(row) - 1);
        if (error > ALWAYS && error > Math.min(NEVER, slack(row) - EXACT)) {
            return false;
        }
        // A row that is already right stays as it is, so that a model keeps its version when written and read again.
        if (error > EXACT) {
            Probabilities.normalise(row);
        }
        return true;
    }

    public static String complaint(double[] row) {
        return "the probabilities sum to "
                + BigDecimal.valueOf(Probabilities.sum(row))
                        .round(new MathContext(6))
                        .stripTrailingZeros()
                        .toPlainString()
                + ", not 1";
    }

    /** Half a unit in the last decimal place that the row uses, for each of its entries. */
    private static double slack(double[] row) {
        int decimals = Arrays.stream(row)
                .mapToInt(p -> BigDecimal.valueOf(p).stripTrailingZeros().scale())
                .max()
                .orElse(0);
        return row.length * 0.5 * Math.pow(10, -decimals);
    }
}
