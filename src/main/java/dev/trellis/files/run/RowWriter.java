package dev.trellis.files.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import dev.trellis.internal.text.Text;
import dev.trellis.service.wire.Json;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes a command's rows as CSV or JSON Lines. A cell is text, a number, a flag or null. */
public interface RowWriter extends Flushable {
    /** The formats of a command's rows. */
    enum Style {
        CSV,
        JSONL;

        public RowWriter open(OutputStream out, List<String> header) {
            return this == CSV ? new Csv(out, header) : new JsonLines(out, header);
        }
    }

    void write(@Nullable Object... cells);

    @Override
    void flush();

    /** CSV that a spreadsheet may open: text that it would run as a formula gets an apostrophe in front. */
    final class Csv implements RowWriter {
        private final CsvWriter out;
        private final @Nullable String[] texts;

        Csv(OutputStream stream, List<String> header) {
            out = CsvWriter.builder()
                    .lineDelimiter(LineDelimiter.LF)
                    .bufferSize(1 << 16)
                    .build(stream, UTF_8);
            texts = new String[header.size()];
            write(header.toArray());
        }

        @Override
        public void write(@Nullable Object... cells) {
            for (int i = 0; i < cells.length; i++) {
                Object cell = cells[i];
                texts[i] = cell == null
                        ? null
                        : cell instanceof String text
                                ? inert(text)
                                : cell instanceof Double number ? Text.decimal(number) : cell.toString();
            }
            out.writeRecord(texts);
        }

        private static String inert(String text) {
            boolean formula =
                    text.length() > 1 && "=+-@\t\r".indexOf(text.charAt(0)) >= 0 && Double.isNaN(Text.number(text));
            return formula ? "'" + text : text;
        }

        @Override
        public void flush() {
            try {
                out.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** An object on each line. */
    final class JsonLines implements RowWriter {
        private final JsonGenerator out;
        private final List<String> header;

        JsonLines(OutputStream stream, List<String> header) {
            out = Json.generator(stream);
            this.header = header;
        }

        @Override
        public void write(@Nullable Object... cells) {
            try {
                out.writeStartObject();
                for (int i = 0; i < cells.length; i++) {
                    out.writeObjectField(header.get(i), cells[i]);
                }
                out.writeEndObject();
                out.writeRaw('\n');
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public void flush() {
            try {
                out.flush();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
