package dev.trellis.files.read;

import dev.trellis.event.Values;
import dev.trellis.internal.field.Columns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file's rows, before their columns are interpreted. */
interface RowSource {
    /** One row. Its values are null if it could not be read, and then it has a fault. */
    record Line(
            long number, @Nullable Values values, @Nullable String fault) {}

    /** The next row that is not empty, or null at the end. */
    @Nullable
    Line next();

    /** The names that every row has, or null if each row brings its own. */
    @Nullable
    Columns header();

    /** The decimal mark that the format implies, or null if it implies none. */
    @Nullable
    Decimal decimal();

    /** Whether the format is the one used where the comma is the decimal mark. */
    default boolean favoursDecimalCommas() {
        return false;
    }

    /** What was assumed about the layout, for the user to check. */
    default List<String> notes() {
        return List.of();
    }
}
