package dev.trellis.files.read;

import static java.util.Objects.requireNonNullElse;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.text.Text;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** CSV with commas, semicolons, tabs or bars. Its header is the early row that has the most of the wanted column names. */
final class CsvRows implements RowSource {
    /** A separator that no file has, for a single column whose cells may hold the others. */
    private static final char NONE = '\0';

    private static final char[] SEPARATORS = {NONE, ',', ';', '\t', '|'};
    private static final int SAMPLED_ROWS = 50;

    private final Iterator<CsvRecord> records;
    private final Layout layout;
    private final Columns header;
    private final int namedWidth;
    private final Predicate<String> cut;
    private boolean hadTotal;
    private @Nullable CsvRecord last;
    private boolean ended;
    private @Nullable Line quoteFault;
    private @Nullable CsvRecord ahead;

    private record Layout(char separator, long line, List<String> cells, long score) {}

    /**
     * Finds the layout in a sample from the start of the text.
     *
     * @param wanted whether a header is one that is looked for
     * @param cut whether a cell is from a line that {@link BoundedLines} has cut
     */
    CsvRows(Reader text, String sample, Predicate<String> wanted, Predicate<String> cut) {
        this.cut = cut;
        Layout best = new Layout(',', 0, List.of(), -1);
        for (char separator : SEPARATORS) {
            Layout candidate = layout(sample, separator, wanted);
            best = candidate.score > best.score ? candidate : best;
        }
        layout = best;
        if (layout.cells.size() > Limits.FIELDS + 4) {
            throw new UserError("the header is past the limit of " + Limits.FIELDS + " fields");
        }
        records = reader(layout.separator, sample)
                .skipEmptyLines(false)
                .build(handler(), text)
                .iterator();
        List<String> names = new ArrayList<>();
        int named = 0;
        for (String cell : layout.cells) {
            // A repeated or empty header is told apart by trailing spaces, which matching ignores.
            String name = cell.strip();
            named = name.isEmpty() ? named : names.size() + 1;
            while (names.contains(name)) {
                name += " ";
            }
            names.add(name);
        }
        header = new Columns(names);
        namedWidth = named;
    }

    private static CsvReader.CsvReaderBuilder reader(char separator, String sample) {
        // The library allows a space before a quote only in its slower mode.
        boolean spaced = separator != '\t' && sample.contains(separator + " \"");
        return CsvReader.builder()
                .fieldSeparator(separator)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(spaced)
                .maxBufferSize(2 * Limits.RECORD_BYTES);
    }

    /** The parser accepts every line of bounded length, so that one with too many cells is refused like any other. */
    private static CsvRecordHandler handler() {
        return CsvRecordHandler.of(limits -> limits.maxFields(Limits.RECORD_BYTES + 1)
                .maxFieldSize(Limits.RECORD_BYTES)
                .maxRecordSize(Limits.RECORD_BYTES));
    }

    private static Layout layout(String sample, char separator, Predicate<String> wanted) {
        List<CsvRecord> rows = new ArrayList<>();
        try {
            reader(separator, sample).ofCsvRecord(sample).stream()
                    .filter(row -> filled(row.getFields()) > 0)
                    .limit(SAMPLED_ROWS)
                    .forEach(rows::add);
        } catch (CsvParseException e) {
            // The sample may end inside a quote, and the wrong separator may make nonsense of one. The rows so far will
            // do.
        }
        int usual = rows.stream()
                .collect(Collectors.groupingBy(CsvRecord::getFieldCount, TreeMap::new, Collectors.counting()))
                .descendingMap()
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(0);
        Layout best = new Layout(separator, 0, List.of(), -1);
        for (CsvRecord row : rows) {
            List<String> cells = row.getFields();
            boolean plausible = cells.size() == usual && looksLikeHeader(cells);
            long score = (long) Limits.FIELDS
                            * cells.stream().filter(wanted).distinct().count()
                    + (plausible ? usual : 0);
            if (score > best.score) {
                best = new Layout(separator, row.getStartingLineNumber(), cells, score);
            }
        }
        return best;
    }

    /** Mostly filled, or all but the first as pandas writes it; not just numbers; and not split at decimal commas. */
    private static boolean looksLikeHeader(List<String> cells) {
        boolean full =
                2 * filled(cells) > cells.size() || (cells.get(0).isBlank() && filled(cells) == cells.size() - 1);
        return full && !isNumbers(cells) && cells.stream().noneMatch(cell -> cell.contains(";") || cell.contains("\t"));
    }

    static boolean isNumbers(List<String> cells) {
        return cells.stream().allMatch(cell -> cell.matches("[-+\\d.,;:\\s]*"));
    }

    private static long filled(List<String> cells) {
        return cells.stream().filter(cell -> !cell.isBlank()).count();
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
        CsvRecord record = ahead == null ? nextRecord() : ahead;
        ahead = null;
        if (record == null) {
            return null;
        }
        if (mayBeTotals(record.getFields()) && (ahead = nextRecord()) == null) {
            return new Line(
                    record.getStartingLineNumber(),
                    null,
                    "the last row looks like a spreadsheet's totals, and is left out");
        }
        return line(record.getStartingLineNumber(), record.getFields());
    }

    private @Nullable CsvRecord nextRecord() {
        for (CsvRecord record = read(); record != null; record = read()) {
            List<String> cells = record.getFields();
            if (record.getStartingLineNumber() > layout.line && !isEmpty(cells, 0) && !isHeaderAgain(cells)) {
                return record;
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

    /** A header repeats where files were concatenated. With a single column, the same word may well be a value. */
    private boolean isHeaderAgain(List<String> cells) {
        return cells.size() > 1 && cells.get(0).equals(layout.cells.get(0)) && cells.equals(layout.cells);
    }

    /** Whether a row may be a spreadsheet's totals. It is not if an earlier row had "total" as a key or a value. */
    private boolean mayBeTotals(List<String> cells) {
        String first = cells.get(0);
        if (hadTotal || !(first.equalsIgnoreCase("total") || first.equalsIgnoreCase("grand total"))) {
            return false;
        }
        hadTotal = true;
        return !isEmpty(cells, 1) && isNumbers(cells.subList(1, cells.size()));
    }

    private Line line(long number, List<String> cells) {
        for (String cell : cells) {
            if (cut.test(cell)) {
                return new Line(number, null, BoundedLines.FAULT);
            }
        }
        int width = header.names().size();
        if (cells.size() < namedWidth || !isEmpty(cells, width)) {
            return new Line(
                    number,
                    null,
                    "the row has " + cells.size() + (cells.size() == 1 ? " cell" : " cells") + ", but the header has "
                            + width);
        }
        return new Line(number, new Values(header, cells.toArray(new Object[width])), null);
    }

    @Override
    public Columns header() {
        return header;
    }

    @Override
    public @Nullable Decimal decimal() {
        return layout.separator == ',' ? Decimal.POINT : null;
    }

    /** Whether cells are separated by semicolons, as they are where the comma is the decimal mark. */
    boolean hasSemicolons() {
        return layout.separator == ';';
    }
}
