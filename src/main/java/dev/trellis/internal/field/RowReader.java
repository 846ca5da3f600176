package dev.trellis.internal.field;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Checks events and turns them into rows. Threads may share one. */
public final class RowReader {
    private final List<Field> fields;
    private final boolean hasText;
    private volatile @Nullable Binding last;

    private record Binding(Columns columns, int[] positions) {}

    public RowReader(List<Field> fields) {
        this.fields = List.copyOf(fields);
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
            } else {
                ignored = ignored.isEmpty() ? new ArrayList<>() : ignored;
                ignored.add(field.name());
            }
        }
        return new Row(numbers, texts, ignored);
    }

    private int[] positionsIn(Columns columns) {
        Binding binding = last;
        if (binding == null || !binding.columns().equals(columns)) {
            int[] positions = fields.stream()
                    .mapToInt(field -> columns.indexOf(field.name()))
                    .toArray();
            if (Arrays.stream(positions).allMatch(position -> position < 0)) {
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
