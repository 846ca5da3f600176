package dev.trellis.files.read;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.text.Text;
import java.io.Reader;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file below its header. */
final class CsvRows implements RowSource {
    private final Iterator<CsvRecord> records;
    private final CsvLayout layout;
    private final CsvHeader header;
    private final Predicate<String> cut;
    private boolean hadTotal;
    private @Nullable CsvRecord last;
    private boolean ended;
    private @Nullable Line quoteFault;
    private @Nullable CsvRow ahead;

    /**
     * Finds the layout in a sample from the start of the text.
     *
     * @param cut whether a cell is from a line that {@link BoundedLines} has cut
     */
    CsvRows(Reader text, String sample, Headers headers, Predicate<String> cut) {
        this.cut = cut;
        layout = CsvLayout.find(sample, headers.wanted());
        if (layout.header().cells().size() > Limits.FIELDS + 4) {
            throw new UserError("the header is past the limit of " + Limits.FIELDS + " fields");
        }
        header = new CsvHeader(layout, headers);
        records = layout.separator().records(text, sample);
    }

    @Override
    public @Nullable Line next() {
        Line next = nextLine();
        if (next == null) {
            next = quoteFault;
            quoteFault = null;
        }
        return next;
    }

    private @Nullable CsvRecord read() {
        try {
            last = ended || !records.hasNext() ? null : records.next();
            return last;
        } catch (CsvParseException e) {
            // After a faulty quote there is no telling where rows begin, but the rows before it still count.
            ended = true;
            String cause = String.valueOf(requireNonNullElse(e.getCause(), e).getMessage());
            quoteFault = new Line(
                    firstUnreadLine(),
                    null,
                    "a quote is never closed, or text follows a closing quote (" + Text.excerpt(cause, 120)
                            + "); the rest of the file is not read");
            return null;
        }
    }

    private long firstUnreadLine() {
        return last == null
                ? 1
                : last.getStartingLineNumber()
                        + (String.join(" ", last.getFields()) + " ").lines().count();
    }

    private @Nullable Line nextLine() {
        CsvRow record = ahead == null ? nextRecord() : ahead;
        ahead = null;
        if (record == null) {
            return null;
        }
        if (mayBeTotals(record.cells()) && (ahead = nextRecord()) == null) {
            return new Line(record.line(), null, "the last row looks like a spreadsheet's totals, and is left out");
        }
        return line(record.line(), record.cells());
    }

    private @Nullable CsvRow nextRecord() {
        for (CsvRecord record = read(); record != null; record = read()) {
            List<String> cells = layout.separator().cells(record);
            if (record.getStartingLineNumber() > header.lastLine()
                    && !isEmpty(cells, 0)
                    && !header.isRepeatedBy(cells)) {
                return new CsvRow(record.getStartingLineNumber(), cells);
            }
        }
        return null;
    }

    private static boolean isEmpty(List<String> cells, int from) {
        for (int i = from; i < cells.size(); i++) {
            if (!cells.get(i).isBlank()) {
                return false;
            }
        }
        return true;
    }

    /** Whether a row may be a spreadsheet's totals. It is not if an earlier row had "total" as a key or a value. */
    private boolean mayBeTotals(List<String> cells) {
        String first = cells.get(0);
        if (hadTotal || !(first.equalsIgnoreCase("total") || first.equalsIgnoreCase("grand total"))) {
            return false;
        }
        hadTotal = true;
        return !isEmpty(cells, 1) && CsvLayout.isNumbers(cells.subList(1, cells.size()));
    }

    private Line line(long number, List<String> cells) {
        for (String cell : cells) {
            if (cut.test(cell)) {
                return new Line(number, null, BoundedLines.FAULT);
            }
        }
        int width = header().names().size();
        if (cells.size() < header.namedWidth() || !isEmpty(cells, width)) {
            return new Line(
                    number,
                    null,
                    "the row has " + cells.size() + (cells.size() == 1 ? " cell" : " cells") + ", but the header has "
                            + (layout.rowNames() ? (width - 1) + " and a row name comes first" : width));
        }
        return new Line(number, new Values(header(), cells.toArray(new Object[width])), null);
    }

    @Override
    public Columns header() {
        return header.columns();
    }

    @Override
    public @Nullable Decimal decimal() {
        return layout.separator() == Separator.COMMA ? Decimal.POINT : null;
    }

    @Override
    public boolean favoursDecimalCommas() {
        return layout.separator() == Separator.SEMICOLON;
    }

    @Override
    public List<String> notes() {
        return header.notes();
    }
}
