package dev.trellis.files.read;

import java.util.List;
import java.util.stream.IntStream;

/** Recognises R's row names, for which {@code write.table} puts no cell in the header. */
final class RowNames {
    private RowNames() {}

    /**
     * Whether the rows below a header that is one cell short start with row names. The header may instead be a title, or
     * lack its last name, and the rows may have been split at a decimal comma or inside a time.
     */
    static boolean lead(List<CsvRow> below, int width, Separator separator, String sample) {
        List<CsvRow> rows = below.stream().filter(row -> row.width() == width).toList();
        List<String> names = rows.stream().map(row -> row.cell(0)).toList();
        if (rows.stream().allMatch(row -> row.cell(width - 1).isBlank())
                || names.stream().distinct().count() < names.size()) {
            return false;
        }
        boolean quoted = sample.lines().skip(rows.get(0).line() - 1).limit(1).anyMatch(line -> line.startsWith("\""));
        if (!quoted && (width == 2 || (separator == Separator.COMMA && mayEndInDecimalComma(rows, width)))) {
            return false;
        }
        boolean startsWithData = rows.get(0).cells().stream().skip(1).anyMatch(Decimal::isNumber);
        return areRowNumbers(names)
                || (startsWithData && (quoted || names.stream().allMatch(name -> name.matches("\\p{L}.*"))));
    }

    private static boolean mayEndInDecimalComma(List<CsvRow> rows, int width) {
        return rows.stream().allMatch(row -> (row.cell(width - 2) + "," + row.cell(width - 1)).matches("-?\\d+,\\d+"));
    }

    /** They have gaps where rows were filtered out. */
    private static boolean areRowNumbers(List<String> names) {
        return names.stream().allMatch(name -> name.matches("\\d{1,7}"))
                && IntStream.range(1, names.size())
                        .allMatch(i -> Integer.parseInt(names.get(i)) > Integer.parseInt(names.get(i - 1)));
    }
}
