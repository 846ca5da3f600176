package dev.trellis.engine.handler;

import dev.trellis.engine.event.Origin;
import dev.trellis.internal.field.Row;
import org.jspecify.annotations.Nullable;

/** Is told what a model does in one partition, whichever results the model is set to publish. */
public interface ModelMonitor {
    ModelMonitor NONE = new ModelMonitor() {};

    /** An event took effect, and this number of its fields held an unknown symbol. */
    default void applied(int ignored) {}

    /** A sequence has advanced by this row, which must not be changed. */
    default void stepped(String sequence, Origin origin, Row row, double gap) {}

    default void surprised(double surprise) {}

    /** A sequence's most probable state changed. Null stands for before its start and after its end. */
    default void moved(@Nullable String from, @Nullable String to) {}

    /** So many more keys are in a group of the table of states: an announced state, or the silent keys. */
    default void listed(String group, int more) {}

    /** A sequence's new state has reached the model's confidence. */
    default void announced() {}

    /** A run became final, {@code lag} events after its first event. */
    default void decided(long lag, boolean exact) {}

    /** The true label of a published prediction has arrived. The prediction had given it this probability. */
    default void judged(@Nullable String predicted, String label, double probability) {}

    /** New symbols were left out, because the model has as many as it may. */
    default void overflowed(int symbols) {}

    /** Online learning could not fit the model, and keeps the last good fit. */
    default void fitFailed() {}
}
