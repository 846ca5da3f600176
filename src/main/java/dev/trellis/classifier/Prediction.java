package dev.trellis.classifier;

import dev.trellis.event.Distribution;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a classifier makes of an event.
 *
 * @param predicted null while no class is possible
 * @param probabilities every class learned so far, in order of name
 * @param ignored the fields whose symbol, or every word, is unknown
 * @param explanation the fields that weighed most, each with what it adds to the log odds against the runner-up
 */
public record Prediction(
        @Nullable String predicted,
        Distribution probabilities,
        List<String> ignored,
        @Nullable Distribution explanation) {

    /** With only the most probable classes, if there are more than so many. */
    public Prediction listing(int classes) {
        return probabilities.names().size() <= classes
                ? this
                : new Prediction(
                        predicted,
                        Distribution.top(probabilities.names(), probabilities.values(), classes),
                        ignored,
                        explanation);
    }
}
