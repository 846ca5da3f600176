package dev.trellis.service.wire;

import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;
import org.jspecify.annotations.Nullable;

/** Reads an observation written with Trellis's own schema, straight from the bytes. */
final class AvroObservations {
    private final BinaryDecoder in;

    private AvroObservations(BinaryDecoder in) {
        this.in = in;
    }

    static ObservationParts read(BinaryDecoder in, Cells cells) throws IOException {
        return new AvroObservations(in).parts(cells);
    }

    private ObservationParts parts(Cells cells) throws IOException {
        ObservationParts parts = new ObservationParts();
        parts.model = Text.name("the model's name", text());
        parts.time = integer();
        parts.id = text();
        parts.label = text();
        parts.end = in.readBoolean();
        parts.values = present() ? fields(cells, this::cell) : null;
        parts.columns = present() ? fields(cells, () -> column(this::cell)) : null;
        parts.times = present() ? column(this::integer) : null;
        parts.ids = present() ? column(this::text) : null;
        parts.labels = present() ? column(this::text) : null;
        return parts;
    }

    private boolean present() throws IOException {
        int branch = in.readIndex();
        if (branch != 0 && branch != 1) {
            throw new IOException("a union has no branch " + branch);
        }
        return branch == 1;
    }

    private @Nullable Object text() throws IOException {
        return present() ? AvroBytes.readText(in) : null;
    }

    private @Nullable Object integer() throws IOException {
        return present() ? in.readLong() : null;
    }

    private @Nullable Object cell() throws IOException {
        int branch = in.readIndex();
        return switch (branch) {
            case 0 -> null;
            case 1 -> in.readBoolean();
            case 2 -> in.readLong();
            case 3 -> in.readDouble();
            case 4 -> AvroBytes.readText(in);
            default -> throw new IOException("a union has no branch " + branch);
        };
    }

    private Values fields(Cells cells, Item item) throws IOException {
        cells.clear();
        for (long left = in.readMapStart(); left > 0; left = left == 1 ? in.mapNext() : left - 1) {
            cells.add(AvroBytes.readText(in), item.read());
        }
        return cells.values();
    }

    private ObservationParts.Column column(Item item) throws IOException {
        ObservationParts.Column column = new ObservationParts.Column();
        for (long left = in.readArrayStart(); left > 0; left = left == 1 ? in.arrayNext() : left - 1) {
            column.add(item.read());
        }
        return column;
    }

    private interface Item {
        @Nullable
        Object read() throws IOException;
    }
}
