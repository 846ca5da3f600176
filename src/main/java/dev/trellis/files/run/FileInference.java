package dev.trellis.files.run;

import dev.trellis.engine.event.Result;
import dev.trellis.files.read.EventFile;
import dev.trellis.model.Model;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ResultWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Answers a file's rows with a network, as JSON lines shaped like the service's results. */
public final class FileInference {
    private FileInference() {}

    public static void run(Model model, EventFile file, OutputStream stream) {
        ResultWriter writer = new ResultWriter(Format.JSON, Framing.SINGLE_OBJECT);
        try (OutputStream out = new BufferedOutputStream(CloseShieldOutputStream.wrap(stream), 1 << 16);
                LocalRun run = new LocalRun(model, file.name(), result -> {
                    if (result instanceof Result.Rejection rejection) {
                        file.refuse(rejection.origin().offset(), rejection.message());
                    } else {
                        writeLine(writer.write(result), out);
                    }
                })) {
            file.forEach(row -> run.observe(row.key().isEmpty() ? null : row.key(), row.event(), row.line()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void writeLine(byte[] json, OutputStream out) {
        try {
            out.write(json);
            out.write('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
