package dev.trellis.internal.anomaly;

import dev.trellis.hmm.Hmm;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import java.util.stream.IntStream;

/** Puts readings on one scale, from -1 to 1 over the range that the model's states cover. */
final class Ranges {
    /** A state covers so many standard deviations each way. */
    private static final double DEVIATIONS = 3;

    private final double[] centres;

    /** 0 for a value that has no range: a symbol, an angle, or a regression's field, which follows its given ones. */
    private final double[] factors;

    Ranges(Hmm hmm) {
        centres = new double[hmm.rowWidth()];
        factors = new double[hmm.rowWidth()];
        for (int feature = 0; feature < hmm.features().size(); feature++) {
            Density density = hmm.features().get(feature).density();
            Density.Summary summary = density.summary();
            if (summary != null
                    && density.given().isEmpty()
                    && hmm.features().get(feature).weight() > 0) {
                for (int d = 0; d < density.fields().size(); d++) {
                    measure(
                            hmm.offset(feature) + d,
                            summary,
                            d,
                            density.fields().get(d));
                }
            }
        }
    }

    private void measure(int slot, Density.Summary summary, int d, Field field) {
        double high = edge(summary, d, 1);
        double low = edge(summary, d, -1);
        // A count that is nearly always 0 may still be 1.
        double half = Math.max((high - low) / 2, field.kind() == Field.Kind.NUMBER ? 0 : 1);
        if (Double.isFinite(half) && Double.isFinite(1 / half)) {
            centres[slot] = (high + low) / 2;
            factors[slot] = 1 / half;
        }
    }

    private static double edge(Density.Summary summary, int d, int sign) {
        return sign
                * IntStream.range(0, summary.means().length)
                        .mapToDouble(
                                state -> sign * summary.means()[state][d] + DEVIATIONS * summary.deviations()[state][d])
                        .max()
                        .orElseThrow();
    }

    /** A reading's place on the scale; NaN if it is missing. */
    private double place(double[] row, int slot) {
        return (row[slot] - centres[slot]) * factors[slot];
    }

    /** Whether every reading is present and within the range, as is usual. */
    boolean cover(double[] row) {
        for (int slot = 0; slot < centres.length; slot++) {
            double distance = Math.abs(place(row, slot));
            if (distance > 1 || Double.isNaN(distance)) {
                return false;
            }
        }
        return true;
    }

    /** How far a row's furthest reading lies above its centre, for the sign 1, or below it, for -1. */
    double furthest(double[] row, int sign) {
        double furthest = 0;
        for (int slot = 0; slot < centres.length; slot++) {
            double place = sign * place(row, slot);
            if (place > furthest) {
                furthest = place;
            }
        }
        return furthest;
    }
}
