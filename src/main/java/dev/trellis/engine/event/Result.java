package dev.trellis.engine.event;

import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.hmm.Filter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Something to publish. The schemas say what each field means. */
public sealed interface Result {
    /** The key to publish it under. */
    @Nullable
    String key();

    /** A result of a model. */
    sealed interface Finding extends Result {
        Subject subject();

        @Override
        default @Nullable String key() {
            return subject().key();
        }
    }

    /** The state now, from the past alone. */
    record Belief(
            Subject subject,
            String sequence,
            long index,
            long time,
            String state,
            double probability,
            Distribution probabilities,
            String pathState,
            double pathLogProbability,
            double logLikelihood,
            double surprise,
            List<String> ignored,
            int count,
            @Nullable Distribution forecast,
            Filter.@Nullable Outlook outlook,
            Origin origin)
            implements Finding {}

    /** A state other than the last one announced has become likely enough. */
    record Change(
            Subject subject,
            String sequence,
            long index,
            long time,
            String state,
            @Nullable String previous,
            double probability)
            implements Finding {}

    /** A key needs a person's attention, or no longer does. */
    record Alert(
            Subject subject,
            String sequence,
            long index,
            long time,
            String state,
            Kind kind,
            @Nullable Double score,
            List<String> fields)
            implements Finding {
        /** What has happened. */
        public enum Kind {
            ANOMALY,
            SILENT,
            RESUMED;

            public String word() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }

    /** A row of the table of states has changed. Without a status it is a tombstone. */
    record Status(Subject subject, @Nullable KeyStatus status) implements Finding {
        /** Several models may follow one key, and compaction must keep a row for each. */
        @Override
        public String key() {
            return subject.model() + "/" + subject.key();
        }
    }

    /** A final stretch of the most probable path. */
    record Run(
            Subject subject,
            String sequence,
            String state,
            long from,
            long to,
            long since,
            long sinceIndex,
            boolean exact,
            @Nullable String closed)
            implements Finding {}

    /** A class, chosen before the event's own label was learned. */
    record Classification(
            Subject subject,
            @Nullable String id,
            long time,
            @Nullable String predicted,
            Distribution probabilities,
            @Nullable String label,
            List<String> ignored,
            @Nullable Distribution explanation)
            implements Finding {}

    /** What an event's evidence implies in a network, or a restored frame. */
    record Inference(
            Subject subject,
            @Nullable String id,
            long time,
            Map<String, Distribution> marginals,
            @Nullable Double logEvidence,
            boolean exact,
            boolean converged,
            @Nullable Map<String, String> assignment,
            List<String> ignored,
            @Nullable Frame frame)
            implements Finding {}

    /** A picture before and after restoring, row by row as the characters 0 and 1. */
    record Frame(int width, int height, String pixels, String observed, double energyBefore, double energy) {}

    /** A record, or a row of one, that changed nothing. */
    record Rejection(@Nullable String key, @Nullable String model, Reason reason, String message, Origin origin)
            implements Result {}
}
