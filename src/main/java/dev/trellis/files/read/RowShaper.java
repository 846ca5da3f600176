package dev.trellis.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.service.wire.TimeReader;
import dev.trellis.service.wire.ValueReader;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns a file's rows into events with a model's fields, whichever way their cells are spelled. */
final class RowShaper {
    private final List<Field> fields;
    private final EventFile.Needs needs;
    private final Columns names;
    private boolean keyed;
    private final Headers headers;
    private final NumberCells numbers;
    private final TimeReader times;
    private final Set<String> seen = new LinkedHashSet<>();
    private final Map<List<String>, Headers.Positions> known = new HashMap<>();
    private @Nullable Columns lastColumns;
    private Headers.@Nullable Positions last;

    RowShaper(List<Field> fields, FileOptions options, NumberCells numbers, EventFile.Needs needs) {
        this.needs = needs;
        this.fields = fields;
        this.numbers = numbers;
        names = new Columns(Field.names(fields));
        headers = new Headers(options, fields);
        times = new TimeReader(options.times());
    }

    /** The column names met so far. */
    Columns seen() {
        return new Columns(List.copyOf(seen));
    }

    /**
     * Converts one row to an event.
     *
     * @throws BadEvent if the row cannot be used
     * @throws UserError if it shows that the file cannot be read without a flag
     */
    EventRow shape(long line, Values row) {
        Headers.Positions positions = positions(row.columns());
        @Nullable Object[] cells = new Object[fields.size()];
        boolean named = cells.length == 0 || !needs.everyField();
        for (int i = 0; i < cells.length; i++) {
            named |= positions.fields()[i] >= 0;
            Object cell = at(row, positions.fields()[i]);
            cells[i] = cell instanceof String text
                    ? value(i, text)
                    : cell instanceof Double number && number.isNaN() ? null : cell;
        }
        if (!named) {
            throw new BadEvent(Reason.NO_FIELDS, "the row names none of the fields (" + Text.list(names.names()) + ")");
        }
        int[] special = positions.special();
        Object time = at(row, special[1]);
        Event event = new Event(
                time instanceof String text && text.length() < 5 && Decimal.isMissing(text)
                        ? Event.NO_TIME
                        : times.read(time),
                Text.name("the id", trimmed(row, special[2])),
                Text.name("the label", trimmed(row, special[3])),
                new Values(names, cells));
        return new EventRow(line, key(trimmed(row, special[0])), event);
    }

    private Headers.Positions positions(Columns columns) {
        if (last == null || !columns.equals(lastColumns)) {
            if (known.size() > Limits.FIELDS) {
                known.clear();
            }
            last = known.computeIfAbsent(columns.names(), unknown -> {
                columns.names().stream()
                        .filter(name -> seen.size() < 2 * Limits.FIELDS)
                        .forEach(seen::add);
                return headers.find(columns);
            });
            lastColumns = columns;
        }
        return last;
    }

    private static @Nullable Object at(Values row, int position) {
        return position < 0 ? null : row.cells()[position];
    }

    private static @Nullable Object trimmed(Values row, int position) {
        Object cell = at(row, position);
        return cell instanceof String text ? Text.trim(text) : cell;
    }

    private String key(@Nullable Object cell) {
        String key = cell == null ? "" : Text.of(cell);
        keyed |= !key.isEmpty();
        if (keyed && key.isEmpty() && needs.sequences()) {
            throw new BadEvent(Reason.NO_KEY, "the row has no key, though earlier rows have one");
        }
        return key.length() * 3 <= Limits.KEY_BYTES ? key : requireNonNull(ValueReader.key(key.getBytes(UTF_8)));
    }

    private @Nullable Object value(int index, String text) {
        Field field = fields.get(index);
        if (field.numeric()) {
            return numbers.read(index, text);
        }
        // A declared symbol may be, or end in, a space.
        return text.isEmpty() ? null : field.kind() == Field.Kind.SYMBOL ? text : Text.trim(text);
    }
}
