package dev.trellis.files.read;

import dev.trellis.internal.field.Columns;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A CSV file's column names, from its header and any rows of units or tickers right below it. */
final class CsvHeader {
    private static final int MOST_ROWS = 4;
    private static final Pattern TIME_OR_FLAG = Pattern.compile("(?i).*\\d[-/.:]\\d.*|true|false|yes|no");

    private final CsvLayout layout;
    private final List<CsvRow> rows = new ArrayList<>();
    private final Columns columns;
    private final int namedWidth;

    CsvHeader(CsvLayout layout, Headers headers) {
        this.layout = layout;
        List<String> names = new ArrayList<>(layout.rowNames() ? List.of("") : List.of());
        layout.header().cells().forEach(cell -> names.add(Headers.unquoted(cell.strip())));
        rows.add(layout.header());
        List<CsvRow> below = layout.below().stream()
                .takeWhile(row -> !isRepeatedBy(row.cells()))
                .toList();
        while (rows.size() < MOST_ROWS && below.size() > 1 && continuesHeader(below, names, headers.numeric())) {
            addNames(below.get(0), names, headers.wanted());
            rows.add(below.get(0));
            below = below.subList(1, below.size());
        }
        columns = distinct(names);
        namedWidth = IntStream.range(0, names.size())
                .map(column -> names.get(column).isEmpty() ? 0 : column + 1)
                .max()
                .orElse(0);
    }

    /** Whether the first of these rows holds no data, and has words where the others have numbers that are read. */
    private boolean continuesHeader(List<CsvRow> below, List<String> names, Predicate<String> numeric) {
        CsvRow row = below.get(0);
        List<CsvRow> rest = below.subList(1, below.size());
        if (row.width() > names.size()
                || IntStream.range(0, row.width()).anyMatch(at -> isData(row.cell(at), rest, at))) {
            return false;
        }
        return (rows.size() > 1 && namesIndex(row))
                || IntStream.range(0, row.width())
                        .anyMatch(at -> !Decimal.isMissing(row.cell(at))
                                && numeric.test(names.get(at))
                                && CsvLayout.holdsNumbers(rest, at));
    }

    private static boolean isData(String cell, List<CsvRow> rest, int column) {
        return Quantity.isNumeric(cell)
                || TIME_OR_FLAG.matcher(cell.strip()).matches()
                || (!cell.isBlank()
                        && rest.stream().anyMatch(row -> row.cell(column).equals(cell)));
    }

    /** Below a header of several rows, pandas gives the first column's name a row of its own. */
    private static boolean namesIndex(CsvRow row) {
        return row.width() > 1 && row.filled() == 1 && !row.cell(0).isBlank();
    }

    /** A further row tells apart the columns that share a name, as tickers do for Close. */
    private void addNames(CsvRow row, List<String> names, Predicate<String> wanted) {
        List<String> above = List.copyOf(names);
        for (int at = 0; at < row.width(); at++) {
            if (Collections.frequency(above, above.get(at)) > 1) {
                names.set(
                        at, (above.get(at) + " " + Headers.unquoted(row.cell(at).strip())).strip());
            }
        }
        if (rows.size() > 1 && namesIndex(row) && !wanted.test(names.get(0))) {
            names.set(0, row.cell(0).strip());
        }
    }

    /** A repeated or empty name is told apart by trailing spaces, which matching ignores. */
    private static Columns distinct(List<String> names) {
        List<String> distinct = new ArrayList<>();
        for (int at = 0; at < names.size(); at++) {
            distinct.add(names.get(at) + " ".repeat(Collections.frequency(names.subList(0, at), names.get(at))));
        }
        return new Columns(distinct);
    }

    Columns columns() {
        return columns;
    }

    /** The number of columns up to the last one with a name. */
    int namedWidth() {
        return namedWidth;
    }

    long lastLine() {
        return rows.get(rows.size() - 1).line();
    }

    /** A header repeats where files were concatenated. With a single column, the same word may well be a value. */
    boolean isRepeatedBy(List<String> cells) {
        for (int i = 0; i < rows.size() && cells.size() > 1; i++) {
            if (cells.get(0).equals(rows.get(i).cell(0))
                    && cells.equals(rows.get(i).cells())) {
                return true;
            }
        }
        return false;
    }

    List<String> notes() {
        List<String> notes = new ArrayList<>();
        if (layout.rowNames()) {
            notes.add("the header is one cell short, so each row's first cell is taken as a row name and not read");
        }
        for (CsvRow row : rows.subList(1, rows.size())) {
            List<String> words =
                    row.cells().stream().filter(cell -> !cell.isBlank()).toList();
            notes.add("line " + row.line() + " is taken as part of the header: " + Text.list(words));
        }
        return notes;
    }
}
