package dev.trellis.internal.field;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks events and turns them into rows. Threads may share one. */
public final class RowReader {
    private final List<Field> fields;
    private final Field[] byIndex;
    private final @Nullable Field open;
    private final boolean hasText;
    private volatile @Nullable Binding last;

    private record Binding(Columns columns, int[] positions) {}

    public RowReader(List<Field> fields) {
        this(fields, null);
    }

    /** Also takes a field whose unknown symbols are nothing to report. */
    public RowReader(List<Field> fields, @Nullable Field open) {
        this.open = open;
        this.fields = List.copyOf(fields);
        byIndex = fields.toArray(Field[]::new);
        hasText = fields.stream().anyMatch(field -> field.kind() == Field.Kind.TEXT);
    }

    public List<Field> fields() {
        return fields;
    }

    /**
     * Reads the model's fields and passes over any others.
     *
     * @throws BadEvent if a value does not suit its field, or none of the fields is named
     */
    public Row read(Values values) {
        int[] positions = positionsIn(values.columns());
        double[] numbers = new double[positions.length];
        @Nullable String[] texts = new String[hasText ? positions.length : 0];
        List<String> ignored = List.of();
        for (int i = 0; i < positions.length; i++) {
            Field field = fields.get(i);
            Object cell = positions[i] < 0 ? null : values.cells()[positions[i]];
            numbers[i] = cell == null ? Double.NaN : field.encode(cell);
            if (cell == null || !Double.isNaN(numbers[i]) || Field.isBlank(cell)) {
                continue;
            }
            if (field.kind() == Field.Kind.TEXT) {
                texts[i] = Text.of(cell);
            } else if (!field.equals(open)) {
                ignored = ignored.isEmpty() ? new ArrayList<>() : ignored;
                ignored.add(field.name());
            }
        }
        return new Row(numbers, texts, ignored);
    }

    /** As {@link #read(Values)}, for a model without text fields, into an array and with no allocation. */
    public void read(Map<String, ? extends @Nullable Object> values, double[] numbers) {
        boolean any = false;
        for (int i = 0; i < numbers.length; i++) {
            Object cell = values.get(byIndex[i].name());
            numbers[i] = cell == null ? Double.NaN : byIndex[i].encode(cell);
            any |= cell != null;
        }
        if (!any) {
            // It throws unless some field is at least named.
            positionsIn(Values.of(values).columns());
        }
    }

    /**
     * Checks a row that is already numbers.
     *
     * @throws BadEvent if it has another length, or a number does not suit its field
     */
    public void check(double[] numbers) {
        if (numbers.length != byIndex.length) {
            throw new BadEvent(
                    Reason.BAD_VALUE,
                    "the row has " + numbers.length + " values, but the model reads " + Text.list(Field.names(fields)));
        }
        for (int i = 0; i < numbers.length; i++) {
            byIndex[i].check(numbers[i]);
        }
    }

    private int[] positionsIn(Columns columns) {
        Binding binding = last;
        if (binding == null || !binding.columns().equals(columns)) {
            int[] positions = fields.stream()
                    .mapToInt(field -> columns.indexOf(field.name()))
                    .toArray();
            if (positions.length > 0 && Arrays.stream(positions).allMatch(position -> position < 0)) {
                throw new BadEvent(
                        Reason.NO_FIELDS,
                        "the values name none of the model's fields (" + Text.list(Field.names(fields))
                                + "); they name "
                                + (columns.names().isEmpty() ? "nothing" : Text.list(columns.names())));
            }
            binding = new Binding(columns, positions);
            last = binding;
        }
        return binding.positions();
    }
}
