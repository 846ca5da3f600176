package dev.trellis.internal.field;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.util.List;

/**
 * A named field that a model reads.
 *
 * @param symbols what a field of the kind SYMBOL may hold
 */
public record Field(String name, Kind kind, Symbols symbols) {
    /** What a field holds. */
    public enum Kind {
        /** One of the declared symbols. */
        SYMBOL,
        /** Any text. */
        TEXT,
        NUMBER,
        COUNT,
        FLAG
    }

    public static List<Field> all(List<String> names, Kind kind) {
        return names.stream().map(name -> new Field(name, kind, Symbols.NONE)).toList();
    }

    public static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    public boolean numeric() {
        return kind != Kind.SYMBOL && kind != Kind.TEXT;
    }

    /** A cell as a number, or as its symbol's index. NaN stands for a blank, for text and for an unknown symbol. */
    double encode(Object cell) {
        if (kind == Kind.NUMBER && cell instanceof Double number && Math.abs(number) <= Limits.NUMBER) {
            return number;
        }
        return encodeAny(cell);
    }

    /** Refuses a number that {@link #encode} could not have given. */
    public void check(double value) {
        if (kind == Kind.SYMBOL
                && !Double.isNaN(value)
                && (value != (int) value || value < 0 || value >= symbols.size())) {
            throw bad(Reason.BAD_VALUE, value, "is not the index of one of its " + symbols.size() + " symbols");
        } else if (numeric() && !Double.isNaN(value)) {
            number(value);
        }
    }

    private double encodeAny(Object cell) {
        if (kind == Kind.SYMBOL) {
            int index = symbols.indexOf(Text.of(cell));
            return index < 0 ? Double.NaN : index;
        }
        return kind == Kind.TEXT || isBlank(cell) ? Double.NaN : number(cell);
    }

    /** The cell that {@link #encode} turns into this value. */
    public Object decode(double value) {
        if (kind == Kind.SYMBOL) {
            return symbols.names().get((int) value);
        }
        return kind == Kind.NUMBER ? (Object) value : (Object) (long) value;
    }

    static boolean isBlank(Object cell) {
        return cell instanceof String text && text.isBlank();
    }

    private double number(Object cell) {
        double value = cell instanceof Number number ? number.doubleValue() : parse(cell.toString());
        if (Double.isNaN(value)) {
            throw bad(Reason.BAD_VALUE, cell, kind == Kind.FLAG ? "is not 0, 1, true or false" : "is not a number");
        }
        if (Math.abs(value) > Limits.NUMBER) {
            throw bad(Reason.TOO_LARGE, cell, "is beyond the limit of " + Limits.NUMBER);
        }
        if (kind == Kind.COUNT && (value < 0 || value != Math.rint(value))) {
            throw bad(Reason.BAD_VALUE, cell, "is not a count (a whole number from 0 up)");
        }
        if (kind == Kind.FLAG && value != 0 && value != 1) {
            throw bad(Reason.BAD_VALUE, cell, "is not 0, 1, true or false");
        }
        return value;
    }

    private double parse(String text) {
        double value = Text.number(text);
        if (kind != Kind.FLAG || !Double.isNaN(value)) {
            return value;
        }
        return switch (Text.fold(text)) {
            case "true", "yes" -> 1;
            case "false", "no" -> 0;
            default -> Double.NaN;
        };
    }

    private BadEvent bad(Reason reason, Object cell, String cause) {
        return new BadEvent(reason, "field " + Text.quote(name) + ": " + Text.quote(Text.of(cell)) + " " + cause);
    }
}
