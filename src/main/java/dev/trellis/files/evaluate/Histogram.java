package dev.trellis.files.evaluate;

import dev.trellis.hmm.Hmm;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * The share of a state's readings of one field in each bin, beside the share that the model expects there.
 *
 * @param start the lower edge of the first bin
 * @param whole whether the values are whole numbers, so that a bin holds {@code width} of them
 */
record Histogram(double start, double width, boolean whole, double[] observed, double[] expected) {
    private static final int BINS = 30;

    /** The share of readings at each end that may lie outside, so that one wild reading does not squeeze the rest. */
    private static final double TAIL = 0.005;

    /** At how many places in a bin the density is taken. */
    private static final int PLACES = 32;

    /** One state's distribution of one field, whatever the others hold. */
    record Marginal(Density density, int field, int state, int states) {
        static Marginal of(Hmm hmm, int field, int state) {
            int feature = (int) IntStream.range(1, hmm.features().size())
                    .filter(later -> hmm.offset(later) <= field)
                    .count();
            return new Marginal(hmm.features().get(feature).density(), field - hmm.offset(feature), state, hmm.size());
        }

        /** A multinomial's count needs the event's total, a regression needs its given fields, and those have no distribution. */
        boolean exists() {
            return field < density.fields().size()
                    && density.given().isEmpty()
                    && !density.family().name().equals("multinomial");
        }

        double at(double value) {
            double[] row = new double[density.fields().size()];
            Arrays.fill(row, Double.NaN);
            row[field] = value;
            double[] logs = new double[Kernels.padded(states)];
            density.addLogDensity(row, 0, logs, new double[Math.max(1, density.scratchRows())][logs.length]);
            return Math.exp(logs[state]);
        }
    }

    /** Takes at least one reading, in rising order. */
    static Histogram of(double[] sorted, Marginal model) {
        Histogram bins = emptyFor(sorted, model);
        for (double value : sorted) {
            int bin = bins.binOf(value);
            if (bin >= 0) {
                bins.observed[bin] += 1.0 / sorted.length;
            }
        }
        Arrays.setAll(bins.expected, bin -> bins.probability(bin, model));
        return bins;
    }

    private static Histogram emptyFor(double[] sorted, Marginal model) {
        int outside = (int) (TAIL * sorted.length);
        double low = sorted[outside];
        double high = sorted[sorted.length - 1 - outside];
        int bins = (int) Math.min(BINS, 2 + 1.5 * Math.sqrt(sorted.length));
        Field field = model.density.fields().get(model.field);
        return switch (field.kind()) {
            case SYMBOL -> ofWholeNumbers(0, field.symbols().size() - 1, BINS);
            case FLAG -> ofWholeNumbers(0, 1, BINS);
            default ->
                isDiscrete(model.density)
                        ? ofWholeNumbers(Math.max(0, Math.floor(low) - 1), Math.max(0, Math.ceil(high)) + 1, bins)
                        : ofRange(low, high, resolution(sorted), bins);
        };
    }

    /** Zero would not tell, because a continuous family may give it a probability of its own. */
    static boolean isDiscrete(Density density) {
        return density.hasMassAt(1);
    }

    private static Histogram ofWholeNumbers(double low, double high, int bins) {
        double width = Math.ceil((high - low + 1) / bins);
        int count = (int) Math.ceil((high - low + 1) / width);
        return new Histogram(low, width, true, new double[count], new double[count]);
    }

    /** Bins are a whole number of the sensor's steps wide. Otherwise rounded readings would look like a comb. */
    private static Histogram ofRange(double low, double high, double resolution, int bins) {
        // A step that is lost in rounding would leave every bin empty.
        double step = Math.max(resolution, Math.max((high - low) * 1e-6, Math.abs(low) * 1e-12));
        double width = step * Math.ceil(((high - low) / step + 1) / bins);
        int count = (int) ((high - low + step / 2) / width) + 3;
        return new Histogram(low - step / 2 - width, width, false, new double[count], new double[count]);
    }

    /** The least gap between two different readings, or a tenth of their size if all are the same. */
    private static double resolution(double[] sorted) {
        return IntStream.range(1, sorted.length)
                .mapToDouble(i -> sorted[i] - sorted[i - 1])
                .filter(gap -> gap > 0)
                .min()
                .orElse(sorted[0] == 0 ? 1 : Math.abs(sorted[0]) / 10);
    }

    /** The highest value that it covers. */
    double end() {
        return start + width * observed.length - (whole ? 1 : 0);
    }

    private int binOf(double value) {
        double bin = Math.floor((value - start) / width);
        return bin >= 0 && bin < observed.length ? (int) bin : -1;
    }

    /** By the midpoint rule, which for up to {@link #PLACES} whole numbers is their exact sum. */
    private double probability(int bin, Marginal model) {
        int places = whole ? (int) Math.min(PLACES, width) : PLACES;
        double spread = IntStream.range(0, places)
                .mapToDouble(place -> start + width * (bin + (place + 0.5) / places))
                .map(value -> whole ? Math.floor(value) : value)
                .filter(value -> isCounted(value, model))
                .map(value -> model.at(value) * width / places)
                .sum();
        return spread + (!whole && model.density.hasMassAt(0) && binOf(0) == bin ? model.at(0) : 0);
    }

    private boolean isCounted(double value, Marginal model) {
        Field field = model.density.fields().get(model.field);
        return field.kind() == Field.Kind.SYMBOL
                ? value < field.symbols().size()
                : whole || !model.density.hasMassAt(value);
    }
}
