package dev.trellis.files.evaluate;

import dev.trellis.files.read.EventRow;
import org.jspecify.annotations.Nullable;

/** One frozen model's run over the events. */
interface Scoring extends AutoCloseable {
    /** Takes an event, from which the label has been removed so that it cannot help the model. */
    void observe(EventRow row, @Nullable String label, long timestamp);

    /** Ends a key's sequence. */
    default void end(String key) {}

    Score finish();

    @Override
    void close();
}
