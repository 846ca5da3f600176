package dev.trellis.files.read;

import dev.trellis.internal.text.Text;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A decimal mark, and the numbers that people write with it. */
public enum Decimal {
    POINT("[-+]?[1-9]\\d{0,2}([, '\u00A0\u202F]\\d{3})+(\\.\\d*)?"),
    COMMA("[-+]?([1-9]\\d{0,2}([. '\u00A0\u202F]\\d{3})+|\\d*)(,\\d*)?([eE][-+]?\\d+)?");

    private static final Set<String> MISSING =
            Set.of("", "na", "nan", "null", "n/a", "#n/a", "none", "<na>", "\\n", "unavailable", "unknown");

    private final Pattern grouped;

    Decimal(String grouped) {
        this.grouped = Pattern.compile(grouped);
    }

    /** Whether a cell in a number column stands for no value. */
    static boolean isMissing(String cell) {
        return MISSING.contains(Text.fold(cell));
    }

    /** The number in a cell, or NaN. */
    double read(String cell) {
        double plain = this == POINT
                ? Text.number(cell)
                : cell.indexOf('.') < 0 ? Text.number(cell.replace(',', '.')) : Double.NaN;
        if (!Double.isNaN(plain)) {
            return plain;
        }
        String text = cell.replace('\u00A0', ' ').replace('\u2212', '-').strip();
        if (grouped.matcher(text).matches()) {
            return Text.number(text.replaceAll(this == POINT ? "[, '\u202F]" : "[. '\u202F]", "")
                    .replace(',', '.'));
        }
        return this == POINT ? Text.number(text) : Double.NaN;
    }

    /** The decimal mark that most of these cells use, or null if they do not tell. */
    static @Nullable Decimal of(List<String> cells) {
        long points = cells.stream()
                .filter(cell -> POINT.reads(cell) && !COMMA.reads(cell))
                .count();
        long commas = cells.stream()
                .filter(cell -> COMMA.reads(cell) && !POINT.reads(cell))
                .count();
        return points == commas ? null : points > commas ? POINT : COMMA;
    }

    /** Whether a cell is a number with either mark. */
    static boolean isNumber(String cell) {
        return POINT.reads(cell) || COMMA.reads(cell);
    }

    boolean reads(String cell) {
        return !Double.isNaN(read(cell));
    }
}
