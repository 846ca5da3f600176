package dev.trellis.files.run;

import dev.trellis.files.read.EventFile;
import dev.trellis.model.Model;
import java.io.OutputStream;

/** Answers a file's rows with a network, as JSON lines shaped like the service's results. */
public final class FileInference {
    private FileInference() {}

    public static void run(Model model, EventFile file, OutputStream stream) {
        try (ResultLines lines = new ResultLines(file, stream);
                LocalRun run = new LocalRun(model, file.name(), lines)) {
            file.forEach(row -> run.observe(row.key().isEmpty() ? null : row.key(), row.event(), row.line()));
        }
    }
}
