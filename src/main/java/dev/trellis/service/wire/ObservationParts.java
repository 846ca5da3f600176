package dev.trellis.service.wire;

import dev.trellis.engine.event.Observation;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An observation as a parser finds it, and the checks that hold whatever its format. */
final class ObservationParts {
    @Nullable
    String model;

    @Nullable
    Object time;

    @Nullable
    Object id;

    @Nullable
    Object label;

    boolean end;

    @Nullable
    Values values;

    /** A batch's columns. Each cell is a {@link Column}. */
    @Nullable
    Values columns;

    @Nullable
    Column times;

    @Nullable
    Column ids;

    @Nullable
    Column labels;

    /** One field's values in a batch. */
    static final class Column {
        private final List<@Nullable Object> cells = new ArrayList<>();

        void add(@Nullable Object cell) {
            if (cells.size() == Limits.BATCH_ROWS) {
                throw new BadEvent(Reason.TOO_LARGE, "the batch has more than " + Limits.BATCH_ROWS + " rows");
            }
            cells.add(cell);
        }
    }

    Observation build(TimeReader timeReader) {
        if (columns != null) {
            if (values != null || time != null || id != null || label != null) {
                throw unreadable(
                        "a batch has columns, times, ids and labels in place of values, time, id and label, not beside them");
            }
            return new Observation(model, rows(columns, timeReader), true, end);
        }
        if (values == null && !end) {
            throw unreadable("the record has none of values, columns and end; an event's fields go inside values");
        }
        if (times != null || ids != null || labels != null) {
            throw unreadable("times, ids and labels belong to a batch, which has columns");
        }
        boolean onlyEnd = values == null || (end && values.cells().length == 0);
        return new Observation(
                model,
                values == null || onlyEnd ? List.of() : List.of(event(time, id, label, values, timeReader)),
                false,
                end);
    }

    static Event event(
            @Nullable Object time, @Nullable Object id, @Nullable Object label, Values values, TimeReader timeReader) {
        return new Event(timeReader.read(time), Text.name("the id", id), Text.name("the label", label), values);
    }

    private List<Event> rows(Values table, TimeReader timeReader) {
        Column[] fields = Arrays.copyOf(table.cells(), table.cells().length, Column[].class);
        int length = fields.length == 0 ? 0 : fields[0].cells.size();
        if (length == 0 && !end) {
            throw unreadable("the batch is empty");
        }
        for (int f = 0; f < fields.length; f++) {
            requireLength(table.columns().names().get(f), fields[f], length);
        }
        requireLength("times", times, length);
        requireLength("ids", ids, length);
        requireLength("labels", labels, length);
        List<Event> events = new ArrayList<>(length);
        for (int row = 0; row < length; row++) {
            @Nullable Object[] cells = new Object[fields.length];
            for (int f = 0; f < fields.length; f++) {
                cells[f] = fields[f].cells.get(row);
            }
            events.add(row(row, new Values(table.columns(), cells), timeReader));
        }
        return events;
    }

    private Event row(int row, Values cells, TimeReader timeReader) {
        try {
            return event(at(times, row), at(ids, row), at(labels, row), cells, timeReader);
        } catch (BadEvent bad) {
            return Event.faulty(bad, cells);
        }
    }

    private static @Nullable Object at(@Nullable Column column, int row) {
        return column == null ? null : column.cells.get(row);
    }

    private static void requireLength(String name, @Nullable Column column, int length) {
        if (column != null && column.cells.size() != length) {
            throw unreadable("the batch's first column has " + length + " values, but " + Text.quote(name) + " has "
                    + column.cells.size());
        }
    }

    static BadEvent unreadable(String message) {
        return new BadEvent(Reason.UNREADABLE, message);
    }
}
