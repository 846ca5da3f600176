package dev.trellis.files;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Columns;
import dev.trellis.event.Limits;
import dev.trellis.wire.Cells;
import dev.trellis.wire.Json;
import java.io.IOException;
import java.io.Reader;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** JSON Lines. The fields stand beside key and time, or inside {@code values} as in an observation. */
final class JsonTable implements Table {
    private final Iterator<CsvRecord> lines;
    private final Cells cells = new Cells();

    JsonTable(Reader text) {
        // With no separator or quote in use, the CSV reader gives numbered lines of bounded length.
        lines = CsvReader.builder()
                .fieldSeparator(CsvTable.NONE)
                .quoteCharacter('\1')
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(2 * Limits.RECORD_BYTES)
                .build(CsvTable.handler(), text)
                .iterator();
    }

    @Override
    public @Nullable Line next() {
        while (lines.hasNext()) {
            CsvRecord line = lines.next();
            String text = line.getField(0).replace('\uFEFF', ' ');
            if (!text.isBlank()) {
                return parse(line.getStartingLineNumber(), text);
            }
        }
        return null;
    }

    private Line parse(long number, String text) {
        try (JsonParser in = Json.FACTORY.createParser(text)) {
            cells.clear();
            if (in.nextToken() != JsonToken.START_OBJECT || !readObject(in, true) || in.nextToken() != null) {
                return new Line(number, null, "each line must hold one JSON object");
            }
            return new Line(number, cells.values(), null);
        } catch (IOException e) {
            return new Line(number, null, Json.unreadable(e).getMessage() + "; each line must hold one whole object");
        } catch (BadEvent bad) {
            return new Line(number, null, bad.getMessage());
        }
    }

    private boolean readObject(JsonParser in, boolean top) throws IOException {
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            if (in.nextToken() == JsonToken.START_OBJECT && top && name.equals("values")) {
                readObject(in, false);
            } else {
                cells.add(name, Json.cell(in));
            }
        }
        return in.currentToken() == JsonToken.END_OBJECT;
    }

    @Override
    public @Nullable Columns header() {
        return null;
    }

    @Override
    public Decimal decimal() {
        return Decimal.POINT;
    }
}
