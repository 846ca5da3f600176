package dev.trellis.kafka;

import dev.trellis.engine.event.Origin;
import java.util.Optional;
import org.apache.kafka.streams.processor.api.RecordMetadata;

/**
 * Gives each of a task's records an origin of its own, because sequences are named after theirs. A step such as {@code
 * flatMap} makes several records of one input. They are numbered like the rows of a batch, from the second on.
 */
final class Origins {
    /** For what comes of a punctuator, and so of no input record. */
    static final Origin UNKNOWN = new Origin("", -1, -1, -1, -1, null);

    private Origin last = UNKNOWN;

    Origin next(Optional<RecordMetadata> metadata, long timestamp) {
        Origin origin = metadata.filter(place -> place.topic() != null)
                .map(place -> new Origin(place.topic(), place.partition(), place.offset(), timestamp, -1, null))
                .orElseGet(() -> new Origin("", -1, -1, timestamp, -1, null));
        boolean sameInput = origin.offset() == last.offset() && origin.topic().equals(last.topic());
        last = sameInput ? origin.atRow(Math.max(0, last.row()) + 1) : origin;
        return last;
    }
}
