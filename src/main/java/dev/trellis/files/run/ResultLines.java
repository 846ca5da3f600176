package dev.trellis.files.run;

import dev.trellis.engine.event.Result;
import dev.trellis.files.read.EventFile;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ResultWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Writes results as JSON lines shaped like the service's, and reports a rejection against the line in its offset. */
final class ResultLines implements Consumer<Result>, AutoCloseable {
    private final ResultWriter writer = new ResultWriter(Format.JSON, Framing.SINGLE_OBJECT);
    private final EventFile file;
    private final OutputStream out;

    ResultLines(EventFile file, OutputStream stream) {
        this.file = file;
        out = new BufferedOutputStream(stream, 1 << 16);
    }

    @Override
    public void accept(Result result) {
        if (result instanceof Result.Rejection rejection) {
            file.refuse(rejection.origin().offset(), FileDecoding.cause(rejection));
            return;
        }
        try {
            out.write(writer.write(result));
            out.write('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Flushes the stream, and leaves it open. */
    @Override
    public void close() {
        try {
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
