package dev.trellis.engine;

import dev.trellis.event.Arrival;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Observation;
import dev.trellis.event.Origin;
import dev.trellis.event.Reason;
import dev.trellis.event.Result;
import java.util.function.BiConsumer;

/** Runs through a record's events, so that a bad one is rejected and the others go on. */
final class EachEvent {
    private EachEvent() {}

    static void requireFewEnough(Observation observation, Deployed model) {
        int most = observation.batch() ? model.model().definition().mostRows() : 1;
        if (observation.events().size() > most) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "the batch has " + observation.events().size() + " rows; the limit for this model is " + most);
        }
    }

    /** Returns how many were accepted. */
    static int of(
            Arrival arrival,
            Observation observation,
            Deployed model,
            Results results,
            BiConsumer<Event, Origin> action) {
        requireFewEnough(observation, model);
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
