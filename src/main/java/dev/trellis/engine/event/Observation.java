package dev.trellis.engine.event;

import dev.trellis.event.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The content of one input record.
 *
 * @param model the model that the record names, if it does
 * @param events one event, a batch's rows, or none where the record only ends a sequence
 */
public record Observation(@Nullable String model, List<Event> events, boolean batch, boolean end) {
    public static Observation of(@Nullable String model, Event event) {
        return new Observation(model, List.of(event), false, false);
    }

    public static Observation end(@Nullable String model) {
        return new Observation(model, List.of(), false, true);
    }
}
