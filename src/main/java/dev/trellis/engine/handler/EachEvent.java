package dev.trellis.engine.handler;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.Work;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;

/** Runs through a record's events, so that a bad one is rejected and the others go on. */
public final class EachEvent {
    private EachEvent() {}

    /** For a model whose work does not depend on what it has learned. Its own limits bound a single event. */
    public static void requireAffordable(Observation observation, DeployedModel model) {
        List<Event> rows = observation.events();
        requireAffordable(
                observation,
                model,
                () -> rows.size() > 1 ? model.model().definition().work(rows) : 0);
    }

    /** Refuses a record that has too many rows or is too much {@link Work}, before any of it is applied. */
    public static void requireAffordable(Observation observation, DeployedModel model, DoubleSupplier work) {
        int rows = observation.events().size();
        int most = observation.batch() ? model.model().definition().rowLimit() : 1;
        if (rows > most) {
            throw new BadEvent(
                    Reason.TOO_LARGE, "the batch has " + rows + " rows; the limit for this model is " + most);
        }
        Work.require(work.getAsDouble(), rows);
    }

    /** Runs the action on each event, publishes a rejection where it throws, and returns how many were accepted. */
    public static int of(
            Arrival arrival,
            Observation observation,
            DeployedModel model,
            ResultSink results,
            BiConsumer<Event, Origin> action) {
        int accepted = 0;
        for (int row = 0; row < observation.events().size(); row++) {
            Origin origin = arrival.originOf(observation, row);
            try {
                Event event = observation.events().get(row);
                if (event.fault() != null) {
                    throw event.fault();
                }
                action.accept(event, origin);
                accepted++;
            } catch (BadEvent bad) {
                results.publish(
                        new Result.Rejection(arrival.key(), model.name(), bad.reason(), bad.getMessage(), origin));
            }
        }
        return accepted;
    }
}
