package dev.trellis.files.evaluate;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.hmm.Hmm;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How one model did.
 *
 * @param events how many events it scored
 * @param outcomes its states or classes
 * @param quality of the filtered state, or of the class
 * @param areas each class's AUC; empty for an HMM
 * @param sequences null for a classifier
 */
record Score(
        String name,
        long events,
        long rejected,
        List<String> outcomes,
        ClassifierQuality.Report quality,
        Calibration calibration,
        Map<String, Double> areas,
        @Nullable Sequences sequences) {

    /**
     * What only an HMM has.
     *
     * @param impossible the events of probability zero, whether they were rejected or began a new sequence
     * @param unknownSymbols a sentence for each field that had some
     * @param readings null unless they were kept for a report
     */
    record Sequences(
            Hmm hmm,
            double logLikelihood,
            long impossible,
            long changes,
            long alerts,
            ClassifierQuality.Report decoded,
            List<String> unknownSymbols,
            @Nullable Readings readings) {}

    /** Whether any label names one of its states or classes, without which right and wrong mean nothing. */
    boolean sharesNames() {
        return outcomes.stream().anyMatch(quality.confusion()::containsKey);
    }
}
