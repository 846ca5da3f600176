package dev.trellis.files.read;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A CSV file's separator and header. The header is the early row that has the most of the wanted column names.
 *
 * @param below the sampled rows below the header
 * @param rowNames whether each row starts with a name for which the header has no cell
 * @param wanted how many wanted names the header has
 * @param width the usual number of cells in a row if the header suits it, and otherwise 0
 */
record CsvLayout(Separator separator, CsvRow header, List<CsvRow> below, boolean rowNames, long wanted, int width) {
    private static final CsvLayout EMPTY =
            new CsvLayout(Separator.COMMA, new CsvRow(0, List.of()), List.of(), false, -1, 0);

    /** Finds the layout in a sample from the start of the text. */
    static CsvLayout find(String sample, Predicate<String> wanted) {
        CsvLayout best = EMPTY;
        for (Separator separator :
                List.of(Separator.NONE, Separator.COMMA, Separator.SEMICOLON, Separator.TAB, Separator.BAR)) {
            best = best.orBetter(with(separator, sample, wanted));
        }
        return SpacedLayout.orElse(best, sample, wanted);
    }

    /** The best header that the sample has with one separator. */
    static CsvLayout with(Separator separator, String sample, Predicate<String> wanted) {
        List<CsvRow> rows = separator.firstRows(sample);
        int usual = usualWidth(rows);
        CsvLayout best = EMPTY;
        for (int i = 0; i < rows.size(); i++) {
            CsvRow row = withoutCommentSign(rows.get(i), usual);
            List<CsvRow> below = rows.subList(i + 1, rows.size());
            boolean rowNames = row.width() == usual - 1 && RowNames.lead(below, usual, separator, sample);
            boolean plausible = (rowNames || row.width() == usual) && looksLikeHeader(row);
            long hits = row.cells().stream().filter(wanted).distinct().count();
            best = best.orBetter(new CsvLayout(separator, row, below, rowNames, hits, plausible ? usual : 0));
        }
        return best;
    }

    /** NumPy and gnuplot write the header as a comment. */
    private static CsvRow withoutCommentSign(CsvRow row, int usualWidth) {
        return row.width() == usualWidth + 1 && row.cell(0).equals("#")
                ? new CsvRow(row.line(), row.cells().subList(1, row.width()))
                : row;
    }

    private CsvLayout orBetter(CsvLayout other) {
        return other.wanted > wanted || (other.wanted == wanted && other.width > width) ? other : this;
    }

    private static int usualWidth(List<CsvRow> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(CsvRow::width, TreeMap::new, Collectors.counting()))
                .descendingMap()
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
    }

    /** Mostly filled, or all but the first as pandas writes it; not just numbers; and not split at decimal commas. */
    private static boolean looksLikeHeader(CsvRow row) {
        boolean full = 2 * row.filled() > row.width() || (row.cell(0).isBlank() && row.filled() == row.width() - 1);
        return full
                && !isNumbers(row.cells())
                && row.cells().stream().noneMatch(cell -> cell.contains(";") || cell.contains("\t"));
    }

    static boolean isNumbers(List<String> cells) {
        return cells.stream().allMatch(cell -> cell.matches("[-+\\d.,;:\\s]*"));
    }

    /** Whether most of a column's values in these rows are numbers, with or without a unit. */
    static boolean holdsNumbers(List<CsvRow> rows, int column) {
        List<String> cells = rows.stream()
                .map(row -> row.cell(column))
                .filter(cell -> !Decimal.isMissing(cell))
                .toList();
        return 2 * cells.stream().filter(Quantity::isNumeric).count() > cells.size();
    }
}
