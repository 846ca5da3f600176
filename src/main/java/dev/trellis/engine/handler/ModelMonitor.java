package dev.trellis.engine.handler;

import dev.trellis.engine.event.Origin;
import dev.trellis.internal.field.Row;
import org.jspecify.annotations.Nullable;

/** Hears what a model does in one partition, whichever results it publishes. */
public interface ModelMonitor {
    ModelMonitor NONE = new ModelMonitor() {};

    /** An event took effect, with so many of its fields ignored. */
    default void applied(int ignored) {}

    /** A sequence has advanced by this row, which must not be changed. */
    default void stepped(String sequence, Origin origin, Row row) {}

    default void surprised(double surprise) {}

    /** A sequence's most probable state changed. Null stands for before its start and after its end. */
    default void moved(@Nullable String from, @Nullable String to) {}

    default void announced() {}

    /** A run was decided, so many events after its first. */
    default void decided(long lag, boolean exact) {}

    /** A served prediction met its label, to which it had given this probability. */
    default void judged(@Nullable String predicted, String label, double probability) {}

    /** New symbols were left out, because the model has as many as it may. */
    default void overflowed(int symbols) {}

    /** Online learning could not fit the model, and keeps the last good fit. */
    default void fitFailed() {}
}
