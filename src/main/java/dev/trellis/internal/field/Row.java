package dev.trellis.internal.field;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event's values in the order of a model's fields.
 *
 * @param numbers each field's number or symbol index; NaN where it is missing, unknown or text
 * @param texts each text field's text; null where it is missing or not text
 * @param ignored the fields that held an unknown symbol
 */
public record Row(double[] numbers, @Nullable String[] texts, List<String> ignored) {
    private static final String[] NO_TEXTS = {};

    /** A row of a model that has no text fields. */
    public static Row of(double... numbers) {
        return new Row(numbers, NO_TEXTS, List.of());
    }
}
