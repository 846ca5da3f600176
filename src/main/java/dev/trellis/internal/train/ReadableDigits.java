package dev.trellis.internal.train;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Probabilities;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Rounds a trained model's numbers to the digits that mean something, so that a person can read and edit its file. */
public final class ReadableDigits {
    private static final int DIGITS = 4;

    /** A covariance matrix needs more to stay positive definite, and a regression to stay right far from zero. */
    private static final int MANY_DIGITS = 12;

    private ReadableDigits() {}

    public static Hmm round(Hmm hmm) {
        UnaryOperator<double[]> moves =
                hmm.dynamics().isContinuous() ? row -> round(row, DIGITS) : ReadableDigits::distribution;
        return hmm.with(
                distribution(hmm.start()),
                hmm.dynamics().map(matrix -> Arrays.stream(matrix).map(moves).toArray(double[][]::new)),
                hmm.features().stream().map(ReadableDigits::round).toList());
    }

    private static Feature round(Feature feature) {
        // The components of a mixture may be far narrower than the whole.
        int meanDigits =
                meanDigits(feature.density().summary()) + (feature.type().equals("mixture") ? DIGITS : 0);
        return new Feature(feature.density(), round(feature.weight(), 2)).map((key, value) -> switch (key) {
            case "means" -> rows(value, row -> round(row, meanDigits));
            case "covariances", "slopes", "intercepts" -> rows(value, row -> round(row, MANY_DIGITS));
            case "weights" -> rows(value, ReadableDigits::distribution);
            case "probabilities", "zeros" ->
                rows(
                        value,
                        row -> sumsToOne(feature, key)
                                ? distribution(row)
                                : Arrays.stream(row)
                                        .map(ReadableDigits::probability)
                                        .toArray());
            default -> rows(value, row -> round(row, DIGITS));
        });
    }

    private static boolean sumsToOne(Feature feature, String key) {
        return key.equals("probabilities") && feature.density().fields().get(0).kind() != Field.Kind.FLAG;
    }

    /** A mean keeps its digits down to a small part of its deviation, however large it is. */
    private static int meanDigits(Density.@Nullable Summary summary) {
        double most = 1;
        for (int state = 0; summary != null && state < summary.means().length; state++) {
            for (int field = 0; field < summary.means()[state].length; field++) {
                double deviation = summary.deviations()[state][field];
                most = deviation > 0 ? Math.max(most, Math.abs(summary.means()[state][field]) / deviation) : most;
            }
        }
        return DIGITS + (int) Math.log10(most);
    }

    /** Applies a function to each row of numbers in a table of any depth. */
    private static Object rows(Object value, UnaryOperator<double[]> change) {
        return value instanceof double[] row
                ? change.apply(row)
                : value instanceof Object[] table
                        ? Arrays.stream(table).map(part -> rows(part, change)).toArray()
                        : value;
    }

    private static double[] round(double[] row, int digits) {
        return Arrays.stream(row).map(value -> round(value, digits)).toArray();
    }

    private static double round(double value, int digits) {
        return BigDecimal.valueOf(value).round(new MathContext(digits)).doubleValue();
    }

    /** Near 1 the distance from 1 is rounded, so that what is unlikely does not become impossible. */
    private static double probability(double value) {
        return distribution(new double[] {value, 1 - value})[0];
    }

    /** The largest takes what the others leave, so the row still sums to 1. */
    private static double[] distribution(double[] row) {
        int largest = Probabilities.argMax(row, row.length);
        double[] rounded = Arrays.stream(row)
                .map(value -> round(value, value < 1e-4 ? 2 : DIGITS))
                .toArray();
        rounded[largest] = 0;
        rounded[largest] = Arrays.stream(rounded)
                .mapToObj(BigDecimal::valueOf)
                .reduce(BigDecimal.ONE, BigDecimal::subtract)
                .doubleValue();
        return rounded;
    }
}
