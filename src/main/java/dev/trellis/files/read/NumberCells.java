package dev.trellis.files.read;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the cells of number fields, with the file's decimal mark and each column's unit. */
final class NumberCells {
    private final List<Field> fields;
    private final String[] units;
    private final @Nullable Decimal decimal;

    /**
     * Takes what the first rows have shown.
     *
     * @param units each field's unit, empty where its numbers are bare
     * @param decimal null leaves the mark to each cell
     */
    NumberCells(List<Field> fields, List<String> units, @Nullable Decimal decimal) {
        this.fields = fields;
        this.units = units.toArray(String[]::new);
        this.decimal = decimal;
    }

    /** A number, or null if it is missing. Text that is no number stays text, for the model to refuse by name. */
    @Nullable
    Object read(int index, String cell) {
        Field field = fields.get(index);
        String text = units[index].isEmpty() ? cell : withoutUnit(field, units[index], cell);
        double number = (decimal == null ? Decimal.POINT : decimal).read(text);
        if (decimal == null && (text.indexOf('.') >= 0 || text.indexOf(',') >= 0)) {
            number = withEitherMark(field, text, number);
        }
        if (!Double.isNaN(number)) {
            return number;
        }
        if (decimal == Decimal.COMMA && Decimal.POINT.reads(text)) {
            throw new BadEvent(
                    Reason.BAD_VALUE, about(field, cell) + " has a decimal point, but the file has decimal commas");
        }
        return Decimal.isMissing(text) ? null : cell;
    }

    private static String withoutUnit(Field field, String unit, String cell) {
        Quantity quantity = Quantity.parse(cell);
        // A bare number may be on another scale, as 950 is beside 1.2 k. Only zero is the same on each.
        if (quantity == null && Decimal.isNumber(cell) && Text.number(cell) != 0) {
            throw new BadEvent(Reason.BAD_VALUE, about(field, cell) + " has no unit, but the column is in " + unit);
        }
        if (quantity != null && !quantity.unit().equals(unit)) {
            throw new UserError(about(field, cell) + " is in " + quantity.unit() + ", but other rows are in " + unit
                    + "; export the column in one unit, or go without it with --ignore " + field.name());
        }
        return quantity == null ? cell : quantity.number();
    }

    private static String about(Field field, String cell) {
        return "field " + Text.quote(field.name()) + ": " + Text.quote(cell);
    }

    private static double withEitherMark(Field field, String text, double withPoint) {
        double withComma = Decimal.COMMA.read(text);
        if (!Double.isNaN(withPoint) && !Double.isNaN(withComma) && withPoint != withComma) {
            throw new UserError(about(field, text) + " may be " + Text.of(withPoint) + " or " + Text.of(withComma)
                    + "; say which with --decimal point or --decimal comma");
        }
        return Double.isNaN(withPoint) ? withComma : withPoint;
    }
}
