package dev.trellis.files.read;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.Values;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.internal.train.FieldGuess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file's first rows, and what they show about how its values are written. */
record Sample(List<Values> rows) {
    private static final int CELLS_FOR_DECIMAL_MARK = 1000;
    private static final int CELLS_FOR_UNIT = 100;

    /** Every name that some row has. */
    Columns columns() {
        return new Columns(rows.stream()
                .map(Values::columns)
                .distinct()
                .flatMap(columns -> columns.names().stream())
                .distinct()
                .toList());
    }

    /** A column's cells, without the missing ones. */
    Stream<String> cells(String column) {
        return rows.stream()
                .flatMap(row -> Stream.ofNullable(row.get(column)))
                .map(Text::of)
                .filter(cell -> !Decimal.isMissing(cell));
    }

    /** A field of numbers or of text, by the look of a column. */
    Field field(String column) {
        List<String> cells = cells(column).toList();
        return FieldGuess.byLook(
                column, cells.stream(), Quantity.areReadings(cells) ? Quantity::isNumeric : Decimal::isNumber);
    }

    NumberCells numberCells(List<Field> fields, FileOptions options, RowSource table) {
        Headers headers = new Headers(options, fields);
        // JSON rows may each spell the names in their own way, so only one row's names are sure to match unambiguously.
        Columns columns = requireNonNullElse(
                table.header(),
                rows.isEmpty() ? new Columns(List.of()) : rows.get(0).columns());
        int[] positions = headers.find(columns).fields();
        List<String> units = new ArrayList<>();
        List<String> numeric = new ArrayList<>();
        for (int i = 0; i < positions.length; i++) {
            String column =
                    positions[i] < 0 ? fields.get(i).name() : columns.names().get(positions[i]);
            boolean numbers = fields.get(i).numeric();
            units.add(
                    numbers
                            ? Quantity.usualUnit(
                                    cells(column).limit(CELLS_FOR_UNIT).toList())
                            : "");
            if (numbers) {
                numeric.add(column);
            }
        }
        return new NumberCells(fields, units, options.decimal() != null ? options.decimal() : decimal(numeric, table));
    }

    /** The decimal mark as these columns or the format give it. Null leaves it to each cell. */
    private @Nullable Decimal decimal(List<String> columns, RowSource table) {
        if (table.header() == null) {
            return table.decimal();
        }
        List<String> cells = rows.stream()
                .flatMap(row -> columns.stream().map(column -> String.valueOf(row.get(column))))
                .filter(cell -> cell.contains(",") || cell.contains("."))
                .limit(CELLS_FOR_DECIMAL_MARK)
                .map(cell -> Decimal.POINT.reads(cell) ? cell : Quantity.withoutUnit(cell))
                .toList();
        Decimal seen = Decimal.of(cells);
        boolean commas = table.favoursDecimalCommas() && cells.stream().anyMatch(cell -> cell.contains(","));
        return seen != null ? seen : commas ? Decimal.COMMA : table.decimal();
    }
}
