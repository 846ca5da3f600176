package dev.trellis.files.read;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Decides whether spaces separate a file's cells. They also stand inside names, text and dates, so it takes more to
 * choose them than another separator.
 */
final class SpacedLayout {
    private static final Pattern UNIT =
            Pattern.compile(".*[°%/\\p{Sc}].*|[µmkMG]?(V|Wh?|Pa|Hz|m|s|g|bar)|[mk]A|[kKMG]i?B|ppm|rpm|dB|lx");

    private SpacedLayout() {}

    /** The layout with spaces, or else the best one with another separator. */
    static CsvLayout orElse(CsvLayout delimited, String sample, Predicate<String> wanted) {
        if (delimited.header().width() > 1 && delimited.wanted() > 0) {
            return delimited;
        }
        CsvLayout single = CsvLayout.with(Separator.SPACE, sample, wanted);
        CsvLayout spaced = isUnpadded(single) ? single : CsvLayout.with(Separator.SPACES, sample, wanted);
        return isTable(spaced) && isBetter(spaced, delimited) ? spaced : delimited;
    }

    /** Whether the rows have one width and some row is full, which padding for alignment would not allow. */
    private static boolean isUnpadded(CsvLayout layout) {
        return layout.below().stream().allMatch(row -> row.width() == layout.width())
                && layout.below().stream().anyMatch(row -> row.filled() == layout.width());
    }

    private static boolean isTable(CsvLayout layout) {
        return layout.width() > 1
                && 3 * fullRows(layout).size() >= 2 * layout.below().size();
    }

    private static List<CsvRow> fullRows(CsvLayout layout) {
        return layout.below().stream()
                .filter(row -> row.width() == layout.width())
                .toList();
    }

    private static boolean isBetter(CsvLayout spaced, CsvLayout delimited) {
        long linesAbove = delimited.header().line() - spaced.header().line();
        if (delimited.header().width() > 1) {
            // What looked like a header may be the first row, split at its decimal commas.
            return linesAbove > 0
                    && spaced.header().cells().stream().noneMatch(cell -> cell.contains(","))
                    && spaced.below().stream()
                            .limit(1)
                            .flatMap(row -> row.cells().stream())
                            .anyMatch(Decimal::isNumber);
        }
        if (delimited.wanted() > 0) {
            return spaced.rowNames() && linesAbove == 0;
        }
        return spaced.rowNames() || spaced.wanted() > 0 || delimited.width() == 0 || hasNumbers(spaced);
    }

    /** Whether some column holds numbers, unless each row is just one number and its unit. */
    private static boolean hasNumbers(CsvLayout layout) {
        boolean units = layout.width() == 2
                && fullRows(layout).stream()
                        .allMatch(row -> UNIT.matcher(row.cell(1)).matches());
        return !units
                && IntStream.range(0, layout.width())
                        .anyMatch(column -> CsvLayout.holdsNumbers(layout.below(), column));
    }
}
