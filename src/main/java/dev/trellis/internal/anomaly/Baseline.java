package dev.trellis.internal.anomaly;

import dev.trellis.hmm.Hmm;
import java.util.Arrays;

/** What a model's own events look like: their mean surprise, and how far each signal goes. It is immutable. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box its numbers, which every event reads.
final class Baseline {
    /** In nats above the mean. An event too rare to be in the sample, but no rarer than about 1 in 3,000, stays below it. */
    private static final double LEAST_SURPRISE = 8;

    /** A moving average goes at least so many standard errors from its mean. */
    private static final double STANDARD_ERRORS = 3;

    private static final double TAIL_POWER = 1.25;

    final Ranges ranges;
    final FieldSurprise fields;
    final double meanSurprise;

    private final double[] limits = new double[Signal.COUNT];

    /** Their reciprocals, which spare each event the divisions. */
    private final double[] factors = new double[Signal.COUNT];

    Baseline(Hmm hmm) {
        ranges = new Ranges(hmm);
        ModelSample sample = new ModelSample(hmm, ranges);
        fields = new FieldSurprise(hmm, sample.byFeature);
        meanSurprise = Arrays.stream(sample.surprises).average().orElseThrow();
        // The maximum of an exponential tail grows with the logarithm of the sample's size.
        double widening = StrictMath.log(ModelSample.MOST_EVENTS) / StrictMath.log(sample.surprises.length);
        for (Signal signal : Signal.values()) {
            double limit = switch (signal) {
                case HIGH -> widening * rangeLimit(sample.highest);
                case LOW -> widening * rangeLimit(sample.lowest);
                default -> widening * widening * surpriseLimit(sample, signal) + slack(hmm);
            };
            limits[signal.ordinal()] = limit;
            factors[signal.ordinal()] = 1 / limit;
        }
    }

    /** Readings drawn far beyond the range come from a heavy tail, which will go further still. */
    private static double rangeLimit(double furthest) {
        return StrictMath.pow(Math.max(1, furthest), TAIL_POWER);
    }

    private double surpriseLimit(ModelSample sample, Signal signal) {
        int sign = signal == Signal.CALM ? -1 : 1;
        double limit = LEAST_SURPRISE / signal.span;
        double average = 0;
        double squares = 0;
        for (int t = 0; t < sample.surprises.length; t++) {
            double excess = sign * (sample.surprises[t] - meanSurprise);
            average = sample.first[t] ? 0 : average;
            average += (excess - average) / signal.span;
            limit = Math.max(limit, average);
            squares += excess * excess;
        }
        return Math.max(limit, STANDARD_ERRORS * Math.sqrt(squares / sample.surprises.length / (2 * signal.span - 1)));
    }

    /**
     * Allows for what the sample cannot know: real gaps, selectors and given values. They change only how well the state can be
     * foreseen, which is worth at most the logarithm of the number of states.
     */
    private static double slack(Hmm hmm) {
        boolean unknown = hmm.dynamics().isContinuous()
                || hmm.dynamics().selector() != null
                || hmm.features().stream()
                        .anyMatch(feature -> !feature.density().given().isEmpty());
        return unknown ? StrictMath.log(hmm.size()) / 2 : 0;
    }

    /** A signal's value as a multiple of its limit. */
    double relative(Signal signal, double value) {
        return value * factors[signal.ordinal()];
    }

    double limit(Signal signal) {
        return limits[signal.ordinal()];
    }
}
