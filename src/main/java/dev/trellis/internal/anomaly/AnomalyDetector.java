package dev.trellis.internal.anomaly;

import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.field.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Judges each event's surprise against its key's own past. Threads may share it. */
public final class AnomalyDetector {
    public static final double USUAL_THRESHOLD = 6;

    private static final int QUIET_EVENTS = 50;

    private final Hmm hmm;
    private final double threshold;

    /** The start of an incident, with the fields that are most to blame. */
    public record Anomaly(double score, List<String> fields) {}

    public AnomalyDetector(Hmm hmm, double threshold) {
        this.hmm = hmm;
        this.threshold = threshold;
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
        double score = impossible ? threshold : history.add(filter.surprise());
        boolean begins = score >= threshold && history.quiet >= QUIET_EVENTS;
        history.quiet = score >= threshold ? 0 : history.quiet + 1;
        return begins ? new Anomaly(score, hmm.fieldNames()) : null;
    }
}
