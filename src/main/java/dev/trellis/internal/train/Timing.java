package dev.trellis.internal.train;

import dev.trellis.hmm.Hmm;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.hmm.RateDynamics;
import dev.trellis.internal.hmm.StepDynamics;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the gaps between the training events say about time: that it goes in steps, that it is irregular, or nothing.
 *
 * @param step the usual gap in milliseconds if the times are regular, and otherwise 0
 * @param meanGap the mean gap in milliseconds if the times are irregular, and otherwise 0
 * @param note what the user is told, if anything
 */
public record Timing(long step, double meanGap, @Nullable String note) {
    public static final Timing NONE = new Timing(0, 0, null);

    private static final int FEWEST_GAPS = 10;
    private static final int SAMPLED = 100_000;

    /** Times are regular if so many of the gaps lie within a fifth of a step of a whole number of steps; by chance two in five do. */
    private static final double REGULAR = 0.8;

    private static final double TOLERANCE = 0.2;

    /** Under rates no state can change between events of the same time, so there may be only a few of those. */
    private static final double MOST_TIES = 0.01;

    public static Timing of(List<TrainingData.Series> all) {
        long events = all.stream().mapToLong(series -> series.events().length()).sum();
        long timed =
                all.stream().mapToLong(series -> series.timed().cardinality()).sum();
        double[] gaps = all.stream()
                .flatMapToDouble(Timing::gaps)
                .limit(SAMPLED)
                .sorted()
                .toArray();
        double[] positive = Arrays.stream(gaps).filter(gap -> gap > 0).toArray();
        if (positive.length < FEWEST_GAPS || 2 * timed < events) {
            return NONE;
        }
        OptionalLong step = DoubleStream.of(0.5, 0.15)
                .mapToLong(share -> usualGap(positive, share))
                .filter(gap -> isRegular(positive, gap))
                .findFirst();
        if (step.isPresent()) {
            return new Timing(
                    step.getAsLong(),
                    0,
                    "The events come every " + Durations.format(Duration.ofMillis(step.getAsLong()))
                            + ", so a longer gap counts as so many steps");
        }
        if (timed < events
                || gaps.length - positive.length > MOST_TIES * gaps.length
                || all.stream().anyMatch(Timing::changesLabelInNoTime)) {
            return new Timing(
                    0,
                    0,
                    "The gaps are irregular, but some events have no time or share one, so each event counts as one step");
        }
        return new Timing(
                0,
                Arrays.stream(gaps).average().orElseThrow(),
                "The gaps are irregular, so the model has rates in continuous time, and every event needs a time");
    }

    private static DoubleStream gaps(TrainingData.Series series) {
        return series.timed().stream()
                .filter(index -> index > 0 && series.timed().get(index - 1))
                .mapToDouble(index -> (double) (series.time(index) - series.time(index - 1)));
    }

    private static boolean changesLabelInNoTime(TrainingData.Series series) {
        IntUnaryOperator label = series.events()::label;
        return IntStream.range(1, series.events().length())
                .anyMatch(index -> series.time(index) == series.time(index - 1)
                        && Math.min(label.applyAsInt(index), label.applyAsInt(index - 1)) >= 0
                        && label.applyAsInt(index) != label.applyAsInt(index - 1));
    }

    /** The median of the gaps near one of their quantiles, as a round duration if the times jitter. */
    private static long usualGap(double[] sorted, double share) {
        double near = sorted[(int) (share * sorted.length)];
        double[] around = Arrays.stream(sorted)
                .filter(gap -> Math.abs(gap / near - 1) <= 1.5 * TOLERANCE)
                .toArray();
        double median = around[around.length / 2];
        boolean exact = around[around.length / 4] == around[3 * around.length / 4];
        return exact
                ? (long) median
                : Durations.parse(Durations.roughly(median))
                        .map(Duration::toMillis)
                        .orElse((long) median);
    }

    private static boolean isRegular(double[] gaps, long step) {
        return Arrays.stream(gaps)
                        .map(gap -> gap / step)
                        .filter(steps -> Math.abs(steps - Math.max(1, Math.rint(steps))) <= TOLERANCE)
                        .count()
                >= REGULAR * gaps.length;
    }

    /** A fixed model's moves with this timing, or nothing if there is none or the model has too many states for it. */
    public Optional<Dynamics> apply(Hmm hmm) {
        if (step > 0 && (long) hmm.size() * hmm.size() <= StepDynamics.MOST_POWERED_CELLS) {
            return Optional.of(hmm.dynamics().withStep(step));
        }
        return meanGap > 0 && hmm.size() > 1 && hmm.size() <= RateDynamics.MOST_STATES
                ? Optional.of(hmm.dynamics().asRates(meanGap))
                : Optional.empty();
    }
}
