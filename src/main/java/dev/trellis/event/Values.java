package dev.trellis.event;

import dev.trellis.internal.Internal;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one event. A cell is a String, a Number, a Boolean, or null where the field is missing.
 *
 * @param columns the names of the cells
 */
public record Values(@Internal Columns columns, @Nullable Object[] cells) {
    /** The values of a map from field to value. */
    public static Values of(Map<String, ? extends @Nullable Object> fields) {
        return new Values(
                new Columns(List.copyOf(fields.keySet())), fields.values().toArray());
    }

    public @Nullable Object get(String field) {
        int column = columns.indexOf(field);
        return column < 0 ? null : cells[column];
    }

    /** Writes the cells of the given fields, so that {@link #read} gives them back. */
    @Internal
    public void write(List<String> fields, Packer out) {
        out.putInt(fields.size());
        for (String field : fields) {
            Object cell = get(field);
            out.putText(field);
            out.putOptionalText(cell == null ? null : Text.of(cell));
        }
    }

    public static Values read(ByteBuffer in) {
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        for (int left = in.getInt(); left > 0; left--) {
            fields.put(Packer.text(in), Packer.optionalText(in));
        }
        return of(fields);
    }
}
