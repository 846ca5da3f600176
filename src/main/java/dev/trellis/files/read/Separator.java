package dev.trellis.files.read;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.CsvRecordHandler;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.trellis.internal.Limits;
import java.io.Reader;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** What stands between the cells of a row, and how to parse text that has it. */
enum Separator {
    /** A character that no file has, for a single column whose cells may hold the others. */
    NONE('\0'),
    COMMA(','),
    SEMICOLON(';'),
    TAB('\t'),
    BAR('|'),
    /** One space, so that two in a row enclose an empty cell. */
    SPACE(' '),
    /** Any number of spaces, as in aligned columns. */
    SPACES(' ');

    private static final int SAMPLED_ROWS = 50;

    private final char character;

    Separator(char character) {
        this.character = character;
    }

    /** Parses a text, of which the sample is the start. */
    Iterator<CsvRecord> records(Reader text, String sample) {
        // The library allows a space before a quote only in its slower mode.
        boolean spaced = !Character.isWhitespace(character) && sample.contains(character + " \"");
        return CsvReader.builder()
                .fieldSeparator(character)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(spaced)
                .maxBufferSize(2 * Limits.RECORD_BYTES)
                .skipEmptyLines(false)
                .build(handler(), this == TAB ? new TsvQuotes(text) : text)
                .iterator();
    }

    /** The parser accepts every line of bounded length, so that one with too many cells is refused like any other. */
    private static CsvRecordHandler handler() {
        return CsvRecordHandler.of(limits -> limits.maxFields(Limits.RECORD_BYTES + 1)
                .maxFieldSize(Limits.RECORD_BYTES)
                .maxRecordSize(Limits.RECORD_BYTES));
    }

    List<String> cells(CsvRecord record) {
        return this == SPACES
                ? record.getFields().stream().filter(cell -> !cell.isEmpty()).toList()
                : record.getFields();
    }

    /** The first rows that are not empty. */
    List<CsvRow> firstRows(String sample) {
        List<CsvRow> rows = new ArrayList<>();
        try {
            Iterator<CsvRecord> records = records(new StringReader(sample), sample);
            while (rows.size() < SAMPLED_ROWS && records.hasNext()) {
                CsvRecord record = records.next();
                CsvRow row = new CsvRow(record.getStartingLineNumber(), cells(record));
                if (row.filled() > 0) {
                    rows.add(row);
                }
            }
        } catch (CsvParseException e) {
            // The sample may end inside a quote, and the wrong separator may make nonsense of one. The rows so far will
            // do.
        }
        return rows;
    }
}
