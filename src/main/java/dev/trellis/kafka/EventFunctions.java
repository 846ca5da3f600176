package dev.trellis.kafka;

import java.time.Instant;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The user's functions from a record's value to the parts of an event. */
record EventFunctions<V>(
        Function<? super V, ? extends @Nullable Map<String, ? extends @Nullable Object>> fields,
        Function<? super V, @Nullable Instant> time,
        Function<? super V, @Nullable String> id,
        Function<? super V, @Nullable String> label,
        Predicate<? super V> lateLabel,
        Predicate<? super V> end,
        Function<? super V, byte @Nullable []> original) {
    @SuppressWarnings("NullAway") // Outside its JSpecify mode, NullAway takes every Function to return non-null.
    static <V> EventFunctions<V> of(
            Function<? super V, ? extends @Nullable Map<String, ? extends @Nullable Object>> fields) {
        return new EventFunctions<>(
                fields, value -> null, value -> null, value -> null, value -> false, value -> false, value -> null);
    }

    EventFunctions<V> withTime(Function<? super V, @Nullable Instant> time) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }

    EventFunctions<V> withId(Function<? super V, @Nullable String> id) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }

    EventFunctions<V> withLabel(Function<? super V, @Nullable String> label) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }

    EventFunctions<V> withLateLabels(Predicate<? super V> lateLabel) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }

    EventFunctions<V> withEnd(Predicate<? super V> end) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }

    EventFunctions<V> withOriginal(Function<? super V, byte @Nullable []> original) {
        return new EventFunctions<>(fields, time, id, label, lateLabel, end, original);
    }
}
