package dev.trellis.service.wire;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads an observation from JSON tokens. Keys that it does not know are passed over. */
final class JsonObservations {
    private JsonObservations() {}

    static ObservationParts read(JsonParser in, Cells cells) throws IOException {
        expect(in.nextToken(), JsonToken.START_OBJECT, "the record");
        ObservationParts parts = new ObservationParts();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            if (in.nextToken() != JsonToken.VALUE_NULL) {
                field(name, in, parts, cells);
            }
        }
        if (in.nextToken() != null) {
            throw ObservationParts.unreadable("more follows the JSON object; send one in each record");
        }
        return parts;
    }

    private static void field(String name, JsonParser in, ObservationParts parts, Cells cells) throws IOException {
        switch (name) {
            case "model" -> parts.model = Text.name("the model's name", Json.cell(in));
            case "time" -> parts.time = Json.cell(in);
            case "id" -> parts.id = Json.cell(in);
            case "label" -> parts.label = Json.cell(in);
            case "end" -> parts.end = end(in);
            case "values" -> parts.values = fields(in, cells, false);
            case "columns" -> parts.columns = fields(in, cells, true);
            case "times" -> parts.times = column(in, name);
            case "ids" -> parts.ids = column(in, name);
            case "labels" -> parts.labels = column(in, name);
            default -> in.skipChildren();
        }
    }

    private static boolean end(JsonParser in) throws IOException {
        if (!in.currentToken().isBoolean()) {
            throw ObservationParts.unreadable("end must be true or false");
        }
        return in.getBooleanValue();
    }

    private static Values fields(JsonParser in, Cells cells, boolean batch) throws IOException {
        expect(in.currentToken(), JsonToken.START_OBJECT, batch ? "columns" : "values");
        cells.clear();
        for (String name = in.nextFieldName(); name != null; name = in.nextFieldName()) {
            in.nextToken();
            cells.add(name, batch ? column(in, name) : Json.cell(in));
        }
        return cells.values();
    }

    private static ObservationParts.Column column(JsonParser in, String name) throws IOException {
        expect(in.currentToken(), JsonToken.START_ARRAY, "the column " + Text.quote(name));
        ObservationParts.Column column = new ObservationParts.Column();
        while (in.nextToken() != JsonToken.END_ARRAY) {
            column.add(Json.cell(in));
        }
        return column;
    }

    private static void expect(@Nullable JsonToken found, JsonToken wanted, String what) {
        if (found != wanted) {
            throw ObservationParts.unreadable(
                    what + " must be a JSON " + (wanted == JsonToken.START_ARRAY ? "array" : "object"));
        }
    }
}
