package dev.trellis.engine.handler;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.model.Model;
import org.jspecify.annotations.Nullable;

/** The rules of one kind of model, for one model in one partition. One thread at a time calls it. */
public interface Handler {

    /**
     * The partitioning key that decides which partition must handle a record, or null if any may.
     *
     * @param id the id of the record's event or label, if it has just one
     */
    default @Nullable String home(@Nullable String key, @Nullable String id) {
        return null;
    }

    /**
     * Takes a record. It publishes the rejections of single events itself.
     *
     * @throws BadEvent if the record as a whole cannot be used
     */
    void observe(Arrival arrival, Observation observation);

    default void label(Arrival arrival, Label label) {
        throw new BadEvent(
                Reason.UNMATCHED_LABEL,
                "the model keeps no events for late labels; that takes a classifier with a labelWindow");
    }

    /** Whether it uses this space of the store. Values in other spaces are left from a model of another kind. */
    default boolean keeps(KeyedStore.Space space) {
        return false;
    }

    /** A deadline that it set has passed. */
    default void expire(KeyedStore.Key key, long deadline, long now) {}

    /** Brings some stored values up to date with this version of the model, and returns whether there may be more. */
    default boolean revisit() {
        return false;
    }

    /** Whether it has learned something that it has not published to the other partitions yet. */
    default boolean unshared() {
        return false;
    }

    /** Is called periodically, to publish what it has learned. */
    default void tick() {}

    /** The model as it stands, with what all partitions have learned. */
    Model learned();

    /** The partition has left this process, or another version takes over. It may use no port. */
    default void close() {}
}
