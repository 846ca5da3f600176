package dev.trellis.internal.anomaly;

import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Workspace;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.math.Probabilities;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Events drawn from a model with a fixed seed, and what a filter makes of them. It draws rows whose inputs are already derived,
 * an ordinary step apart, which is possible for every model.
 */
final class ModelSample {
    static final int MOST_EVENTS = 16_384;

    private static final int LEAST_EVENTS = 32;

    /** Roughly in nanoseconds. It is estimated and not timed, so that every machine draws the same events. */
    private static final double MOST_WORK = 12e6;

    /** The lengths of the sequences in each quarter of the sample, since a key's first events may differ from its later ones. */
    private static final int[] LENGTHS = {32, 256, MOST_EVENTS, MOST_EVENTS};

    /** One event in so many counts towards each value's mean surprise. */
    private static final int STRIDE = 16;

    final double[] surprises;

    /** Which events begin a sequence. */
    final boolean[] first;

    /** The mean surprise of each feature in the true state. */
    final double[] byFeature;

    double highest;
    double lowest;

    private final Hmm hmm;
    private final RandomGenerator random = new SplittableRandom(0);
    private final double[] row;

    ModelSample(Hmm hmm, Ranges ranges) {
        this.hmm = hmm;
        row = new double[hmm.rowWidth()];
        surprises = new double[affordableEvents(hmm)];
        first = new boolean[surprises.length];
        byFeature = new double[hmm.features().size()];
        run(ranges);
    }

    private static int affordableEvents(Hmm hmm) {
        double parameters = hmm.features().stream()
                .mapToDouble(feature -> feature.density().freeParameters())
                .sum();
        double work = hmm.size() * (0.4 * hmm.size() + 2 * parameters + 10) + 100.0 * hmm.rowWidth();
        return (int) Math.max(LEAST_EVENTS, Math.min(MOST_EVENTS, MOST_WORK / work));
    }

    private void run(Ranges ranges) {
        Workspace workspace = new Workspace(hmm);
        Filter filter = new Filter(workspace);
        double[] start = hmm.start();
        int state = 0;
        for (int t = 0; t < surprises.length; t++) {
            first[t] = t % LENGTHS[t * LENGTHS.length / surprises.length] == 0;
            filter = first[t] ? new Filter(workspace) : filter;
            state = Probabilities.draw(first[t] ? start : hmm.moves().matrix()[state], random);
            draw(state);
            // Rounding can make a drawn value impossible.
            surprises[t] = filter.observeDerived(row) ? filter.surprise() : t == 0 ? 0 : surprises[t - 1];
            highest = Math.max(highest, ranges.furthest(row, 1));
            lowest = Math.max(lowest, ranges.furthest(row, -1));
            if (t % STRIDE == 0) {
                countFeatures(state, t / STRIDE + 1);
            }
        }
    }

    private void draw(int state) {
        for (int feature = 0; feature < byFeature.length; feature++) {
            Density density = hmm.features().get(feature).density();
            int given = hmm.offset(feature) + density.fields().size();
            for (int slot = given; slot < given + density.given().size(); slot++) {
                row[slot] = random.nextDouble();
            }
            density.sample(state, random, row, hmm.offset(feature));
        }
    }

    private void countFeatures(int state, int count) {
        for (int feature = 0; feature < byFeature.length; feature++) {
            double surprise = FieldSurprise.ofFeature(hmm, feature, row, state);
            if (Double.isFinite(surprise)) {
                byFeature[feature] += (surprise - byFeature[feature]) / count;
            }
        }
    }
}
