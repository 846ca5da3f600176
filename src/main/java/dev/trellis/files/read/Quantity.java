package dev.trellis.files.read;

import dev.trellis.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A cell that holds a number and its unit, such as {@code 19.0 °C}, {@code 45%} or {@code $3.50}.
 *
 * @param mayBeCode whether it is just digits and letters, as 4G and 12B are
 */
record Quantity(String number, String unit, boolean mayBeCode) {
    private static final int LONGEST = 60;
    private static final int FEW_VALUES = 12;
    private static final int FEW_UNITS = 6;
    private static final Pattern UNIT_LAST =
            Pattern.compile("([-+\u2212]?[\\d.,][\\d.,' \u202F]*+(?:[eE][-+]?\\d+)?+)\\s*"
                    + "((?:deg |degrees |° )?[\\p{L}\\p{So}\\p{Sc}%‰][\\p{L}\\p{So}\\p{No}%/·*^]{0,11}(?:-?[23])?)");
    private static final Pattern CURRENCY_FIRST = Pattern.compile("([-+]?)(\\p{Sc}) ?(.+)");
    private static final Pattern CODE = Pattern.compile("\\d+\\p{L}+\\d?");

    /** Null if the cell is a bare number or no number. */
    static @Nullable Quantity parse(String cell) {
        String text = cell.length() > LONGEST ? "" : Text.trim(cell);
        Matcher last = UNIT_LAST.matcher(text);
        if (last.matches()) {
            return of(last.group(1), last.group(2), CODE.matcher(text).matches());
        }
        Matcher first = CURRENCY_FIRST.matcher(text);
        return first.matches() ? of(first.group(1) + first.group(3), first.group(2), false) : null;
    }

    private static @Nullable Quantity of(String digits, String unit, boolean mayBeCode) {
        String number = digits.replace('\u202F', ' ').strip();
        return Decimal.isNumber(number) ? new Quantity(number, unit, mayBeCode) : null;
    }

    /** Whether a cell is a number, with or without a unit. */
    static boolean isNumeric(String cell) {
        return Decimal.isNumber(cell) || parse(cell) != null;
    }

    static String withoutUnit(String cell) {
        Quantity quantity = parse(cell);
        return quantity == null ? cell : quantity.number;
    }

    /** The commonest unit of a column's cells. It is empty unless more of them have a unit than are bare numbers but 0. */
    static String usualUnit(List<String> cells) {
        long bare = cells.stream()
                .filter(cell -> Decimal.isNumber(cell) && Text.number(cell) != 0)
                .count();
        if (2 * bare >= cells.size()) {
            return "";
        }
        List<Quantity> quantities = among(cells);
        Map<String, Long> counts = quantities.stream()
                .collect(Collectors.groupingBy(Quantity::unit, LinkedHashMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .filter(commonest -> quantities.size() > bare)
                .map(Map.Entry::getKey)
                .orElse("");
    }

    /** Whether a column's quantities are readings, and not symbols such as 4G and 5G, or 1 day and 2 weeks. */
    static boolean areReadings(List<String> cells) {
        List<Quantity> distinct = among(cells).stream().distinct().toList();
        long units = distinct.stream().map(Quantity::unit).distinct().count();
        boolean varied = distinct.size() > FEW_VALUES;
        boolean codes = distinct.stream().allMatch(Quantity::mayBeCode);
        return units == 1 ? varied || !codes : varied && !codes && units <= FEW_UNITS;
    }

    private static List<Quantity> among(List<String> cells) {
        return cells.stream().flatMap(cell -> Stream.ofNullable(parse(cell))).toList();
    }
}
