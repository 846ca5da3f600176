package dev.trellis.internal.anomaly;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Kernels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Each field's part in an event's surprise: what it usually adds, and which fields add more than that. */
final class FieldSurprise {
    private static final int MOST_NAMED = 5;

    /** Fields with at least this share of the worst one's excess are named too. */
    private static final double NAMED_SHARE = 0.25;

    /** Leaving out each field of a wider feature would cost too much where they are correlated. */
    private static final int WIDEST_LEFT_OUT = 8;

    private final Hmm hmm;

    /** The mean surprise of each value of a row; 0 for one that is only given. */
    private final double[] usual;

    /** How many given values follow a regression's field. It says nothing unless all are present. */
    private final int[] givens;

    private record Suspect(String field, double excess) {}

    /** Takes each feature's mean surprise. */
    FieldSurprise(Hmm hmm, double[] byFeature) {
        this.hmm = hmm;
        usual = new double[hmm.rowWidth()];
        givens = new int[hmm.rowWidth()];
        for (int feature = 0; feature < byFeature.length; feature++) {
            givens[hmm.offset(feature)] =
                    hmm.features().get(feature).density().given().size();
            share(hmm.features().get(feature), hmm.offset(feature), byFeature[feature]);
        }
    }

    /** A field's unit adds the logarithm of its scale. The rest is shared equally. */
    private void share(Feature feature, int at, double surprise) {
        Density.Summary summary = feature.density().summary();
        double[] scales = new double[feature.density().fields().size()];
        Arrays.setAll(scales, d -> summary == null ? 0 : feature.weight() * meanLogScale(summary, d));
        double rest = (surprise - Arrays.stream(scales).sum()) / scales.length;
        for (int d = 0; d < scales.length; d++) {
            usual[at + d] = scales[d] + rest;
        }
    }

    private static double meanLogScale(Density.Summary summary, int d) {
        return Arrays.stream(summary.deviations())
                .mapToDouble(state -> StrictMath.log(state[d]))
                .filter(Double::isFinite)
                .average()
                .orElse(0);
    }

    /** One feature's weighted surprise in a state, with no allowance for outliers. */
    static double ofFeature(Hmm hmm, int index, double[] row, int state) {
        Feature feature = hmm.features().get(index);
        double[] logs = new double[Kernels.padded(hmm.size())];
        double[][] scratch = new double[Math.max(1, feature.density().scratchRows())][logs.length];
        feature.density().addLogDensity(row, hmm.offset(index), logs, scratch);
        return feature.weight() == 0 ? 0 : -feature.weight() * logs[state];
    }

    /** What a row's missing values would have added on average. Without it, a missing field would shift the surprise. */
    double ofMissing(double[] row) {
        double sum = 0;
        for (int slot = 0; slot < usual.length; slot++) {
            if (Double.isNaN(row[slot]) || (givens[slot] > 0 && lacksGiven(row, slot))) {
                sum += usual[slot];
            }
        }
        return sum;
    }

    private boolean lacksGiven(double[] row, int slot) {
        for (int given = slot + 1; given <= slot + givens[slot]; given++) {
            if (Double.isNaN(row[given])) {
                return true;
            }
        }
        return false;
    }

    /**
     * The fields that are most to blame, worst first.
     *
     * @param sign 1 for too much surprise, and -1 for too little
     */
    List<String> blame(double[] row, int state, int sign) {
        List<Suspect> suspects = new ArrayList<>();
        for (int feature = 0; feature < hmm.features().size(); feature++) {
            List<Field> fields = hmm.features().get(feature).density().fields();
            double[] excesses = excesses(feature, row, state);
            for (int d = 0; d < fields.size(); d++) {
                if (!Double.isNaN(row[hmm.offset(feature) + d] + excesses[d])) {
                    suspects.add(new Suspect(fields.get(d).name(), sign * excesses[d]));
                }
            }
        }
        suspects.sort(Comparator.comparingDouble(Suspect::excess).reversed());
        double worst = suspects.isEmpty() ? 0 : suspects.get(0).excess();
        return suspects.stream()
                .filter(suspect -> suspect.excess() >= Math.min(worst, NAMED_SHARE * worst))
                .limit(MOST_NAMED)
                .map(Suspect::field)
                .toList();
    }

    /** How much more than usual each of a feature's fields adds to the surprise of the others. */
    private double[] excesses(int feature, double[] row, int state) {
        Density density = hmm.features().get(feature).density();
        int at = hmm.offset(feature);
        double[] excesses = new double[density.fields().size()];
        Density.Summary summary = excesses.length > WIDEST_LEFT_OUT ? density.summary() : null;
        double whole = ofFeature(hmm, feature, row, state);
        for (int d = 0; d < excesses.length; d++) {
            if (summary == null) {
                double[] others = row.clone();
                others[at + d] = Double.NaN;
                excesses[d] = whole - ofFeature(hmm, feature, others, state) - usual[at + d];
            } else {
                double z = (row[at + d] - summary.means()[state][d]) / summary.deviations()[state][d];
                excesses[d] = hmm.features().get(feature).weight() * (z * z - 1) / 2;
            }
        }
        return excesses;
    }
}
