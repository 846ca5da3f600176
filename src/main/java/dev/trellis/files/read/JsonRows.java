package dev.trellis.files.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.trellis.event.BadEvent;
import dev.trellis.internal.field.Columns;
import dev.trellis.service.wire.Cells;
import dev.trellis.service.wire.Json;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** JSON Lines. The fields stand beside key and time, or inside {@code values} as in an observation. */
final class JsonRows implements RowSource {
    private final Iterator<String> lines;
    private final Predicate<String> cut;
    private final Cells cells = new Cells();
    private long lineNumber;

    /** Takes the text, and the test for a line that {@link BoundedLines} has cut. */
    JsonRows(BufferedReader text, Predicate<String> cut) {
        lines = text.lines().iterator();
        this.cut = cut;
    }

    @Override
    public @Nullable Line next() {
        while (lines.hasNext()) {
            String text = lines.next().replace('\uFEFF', ' ');
            lineNumber++;
            if (!text.isBlank()) {
                return cut.test(text) ? new Line(lineNumber, null, BoundedLines.FAULT) : parse(lineNumber, text);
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
