package dev.trellis.kafka;

import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import dev.trellis.service.wire.Cells;
import dev.trellis.service.wire.TimeReader;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a user's values into the engine's input, for one task. Every fault is a {@link BadEvent}. */
final class EventMapper<V> {
    private static final Logger LOG = LoggerFactory.getLogger(EventMapper.class);

    private final EventFunctions<V> functions;
    private final Cells cells = new Cells();
    private final TimeReader times = new TimeReader(TimeReader.Settings.STANDARD);
    private boolean warned;

    EventMapper(EventFunctions<V> functions) {
        this.functions = functions;
    }

    byte @Nullable [] original(V value) {
        return call("original", () -> functions.original().apply(value));
    }

    boolean isLateLabel(V value) {
        return call("late label", () -> functions.lateLabel().test(value));
    }

    Label lateLabel(V value) {
        String id = id(value);
        String label = label(value);
        if (id == null || label == null) {
            throw new BadEvent(Reason.UNREADABLE, "a late label needs an id and a label");
        }
        return new Label(null, id, label);
    }

    /** The event in a value. It gets the default time if it has none of its own. */
    Observation observation(V value, long defaultTime) {
        boolean end = call("end", () -> functions.end().test(value));
        Values values = call("fields", () -> values(functions.fields().apply(value)));
        if (end && values.cells().length == 0) {
            return Observation.end(null);
        }
        Long time = call("time", () -> millis(functions.time().apply(value)));
        Event event = new Event(time == null ? defaultTime : times.read(time), id(value), label(value), values);
        return new Observation(null, List.of(event), false, end);
    }

    private static @Nullable Long millis(@Nullable Instant time) {
        return time == null ? null : time.toEpochMilli();
    }

    private @Nullable String id(V value) {
        return Text.name("the id", call("id", () -> functions.id().apply(value)));
    }

    private @Nullable String label(V value) {
        return Text.name("the label", call("label", () -> functions.label().apply(value)));
    }

    private Values values(@Nullable Map<String, ? extends @Nullable Object> fields) {
        cells.clear();
        if (fields != null) {
            fields.forEach((name, value) -> cells.add(name, cell(value)));
        }
        return cells.values();
    }

    private static @Nullable Object cell(@Nullable Object value) {
        if (value instanceof Float number) {
            // By way of its text, so that the float 0.1 is the number 0.1, as it is in the service.
            return Double.valueOf(number.toString());
        }
        if (value instanceof Enum<?> constant) {
            return constant.name();
        }
        return value == null || value instanceof Number || value instanceof Boolean ? value : value.toString();
    }

    /** An exception would otherwise stop the application at the same record after every restart. */
    private <T extends @Nullable Object> T call(String function, Supplier<T> call) {
        try {
            return call.get();
        } catch (BadEvent bad) {
            throw bad;
        } catch (RuntimeException e) {
            if (!warned) {
                warned = true;
                LOG.warn(
                        "The {} function threw, so its record is rejected. This task logs only the first such failure",
                        function,
                        e);
            }
            throw new BadEvent(Reason.BAD_VALUE, "the " + function + " function threw " + e);
        }
    }
}
