package dev.trellis.internal.anomaly;

import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.hmm.Dynamics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Judges each event against its key's own past, and a new key's against the model. The score says by how much any {@link Signal}
 * breaks its record. Threads may share it.
 */
public final class AnomalyDetector {
    /** A record broken by 15%. */
    public static final double USUAL_THRESHOLD = 6;

    /** Bounds what a history keeps, so that it fits a float. */
    static final double LARGEST = 1e30;

    /** The score of twice the record. */
    private static final double POINTS = 40;

    private static final double MOST_SCORE = 1e6;

    /** An incident lasts while the score reaches this. It is not the threshold, so a higher threshold can only remove alerts. */
    private static final double UNUSUAL = 1;

    /** An event adds at most so many times the record to the averages, or a wild one would keep its incident open for long. */
    private static final double MOST_AVERAGED = 2;

    /** After more than so many of the model's typical gaps, the state is less certain than the baseline assumes. */
    private static final double STALE_GAP = 1.5;

    private final Hmm hmm;
    private final double threshold;
    private final double logStates;

    /** In milliseconds, or 0 if gaps do not count. */
    private final double typicalGap;

    /** Drawn when it is first needed. Threads that race draw the same one. */
    private volatile @Nullable Baseline baseline;

    /** The start of an incident, with the fields that are most to blame, worst first. */
    public record Anomaly(double score, List<String> fields) {}

    public AnomalyDetector(Hmm hmm, double threshold) {
        this.hmm = hmm;
        this.threshold = threshold;
        logStates = StrictMath.log(hmm.size());
        typicalGap = hmm.dynamics().typicalGap();
    }

    /** The history of a key that has had no event. */
    public SurpriseHistory start() {
        return new SurpriseHistory();
    }

    /**
     * Adds the event that a filter has just taken to its key's history. The journal replays this, so the outcome must depend on the arguments alone.
     *
     * @param row the event's values once its inputs are derived
     * @param impossible whether the key's sequence could not take the event, so that it began a new one
     * @return null unless the event begins an incident
     */
    public @Nullable Anomaly observe(SurpriseHistory history, Filter filter, Row row, boolean impossible) {
        Baseline usual = baseline();
        double[] values = row.numbers();
        boolean covered = usual.ranges.cover(values);
        double missing = covered ? 0 : usual.fields.ofMissing(values);
        double gap = typicalGap > 0 ? filter.lastGap() : Dynamics.NO_GAP;
        // After a long gap it is the gap that surprises, so only the readings' range counts.
        double excess = gap >= 0 && history.isLong(gap, typicalGap) ? 0 : excess(usual, filter.surprise() + missing);
        boolean stale = gap > STALE_GAP * typicalGap;
        double above = larger(
                highSurprise(usual, history, stale ? pardoned(excess) : excess),
                covered ? 0 : outOfRange(usual, history, values));
        double below = lowSurprise(usual, history, stale ? 0 : excess);
        double score = POINTS * (history.trust() * larger(above, below) - 1);
        if (!history.advance(score >= UNUSUAL, impossible || score >= threshold)) {
            return null;
        }
        return new Anomaly(
                Math.min(Math.max(score, threshold), MOST_SCORE),
                usual.fields.blame(values, filter.state(), below > above && !impossible ? -1 : 1));
    }

    private Baseline baseline() {
        Baseline known = baseline;
        if (known == null) {
            known = new Baseline(hmm);
            baseline = known;
        }
        return known;
    }

    /** The event's surprise above the model's mean. */
    private static double excess(Baseline usual, double surprise) {
        double excess = surprise - usual.meanSurprise;
        return excess < LARGEST ? larger(excess, -LARGEST) : LARGEST;
    }

    /** Takes off what it costs not to know the state. */
    private double pardoned(double excess) {
        return excess > 0 ? larger(0, excess - logStates) : excess;
    }

    private static float averaged(Baseline usual, SurpriseHistory history, double excess) {
        double most = MOST_AVERAGED * history.record(Signal.SURPRISE) * usual.limit(Signal.SURPRISE);
        return (float) (excess < most ? excess : most);
    }

    private static double lowSurprise(Baseline usual, SurpriseHistory history, double excess) {
        history.calm += (averaged(usual, history, excess) - history.calm) * Signal.CALM.weight;
        return history.compare(Signal.CALM, usual.relative(Signal.CALM, -history.calm));
    }

    private static double highSurprise(Baseline usual, SurpriseHistory history, double excess) {
        float averaged = averaged(usual, history, excess);
        history.burst += (averaged - history.burst) * Signal.BURST.weight;
        history.drift += (averaged - history.drift) * Signal.DRIFT.weight;
        return larger(
                history.compare(Signal.SURPRISE, usual.relative(Signal.SURPRISE, excess)),
                larger(
                        history.compare(Signal.BURST, usual.relative(Signal.BURST, history.burst)),
                        history.compare(Signal.DRIFT, usual.relative(Signal.DRIFT, history.drift))));
    }

    private static double outOfRange(Baseline usual, SurpriseHistory history, double[] values) {
        return larger(
                history.compare(Signal.HIGH, usual.relative(Signal.HIGH, usual.ranges.furthest(values, 1))),
                history.compare(Signal.LOW, usual.relative(Signal.LOW, usual.ranges.furthest(values, -1))));
    }

    /** Cheaper than {@link Math#max}, which must care for NaN and the sign of zero. */
    private static double larger(double a, double b) {
        return a > b ? a : b;
    }
}
