package dev.trellis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.event.UserError;
import dev.trellis.internal.format.Gzip;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** A command's streams and environment. Text is UTF-8 whatever the locale. */
public final class Terminal {
    private static final String STANDARD_INPUT = "-";

    private final InputStream in;
    private final OutputStream out;
    private final PrintWriter text;
    private final PrintWriter err;
    private final Map<String, String> environment;

    public Terminal(InputStream in, OutputStream out, OutputStream err, Map<String, String> environment) {
        this.in = in;
        this.out = out;
        this.environment = environment;
        text = new PrintWriter(out, true, UTF_8);
        this.err = new PrintWriter(err, true, UTF_8);
    }

    /** Standard output, for rows and files. */
    OutputStream out() {
        return out;
    }

    /** Standard output, for lines of text. */
    PrintWriter text() {
        return text;
    }

    PrintWriter err() {
        return err;
    }

    Map<String, String> environment() {
        return environment;
    }

    static boolean isStandard(Path file) {
        return file.toString().equals(STANDARD_INPUT);
    }

    /** Runs an action on a file, or on standard input for "-", unpacked if it is gzipped, and closes it. */
    <T> T reading(Path file, Reading<T> action) {
        return readingRaw(file, (stream, name) -> action.read(Gzip.unpack(stream), name));
    }

    private <T> T readingRaw(Path file, Reading<T> action) {
        String name = isStandard(file) ? "standard input" : file.toString();
        try (InputStream stream = isStandard(file) ? in : Files.newInputStream(file)) {
            return action.read(stream, name);
        } catch (IOException e) {
            throw UserError.of(name, e);
        }
    }

    /** What is done with an open file. */
    interface Reading<T> {
        T read(InputStream stream, String name) throws IOException;
    }

    Model readModel(Path file) {
        return isStandard(file) ? readingRaw(file, ModelFiles::read) : ModelFiles.read(file);
    }

    /** Writes a model to a file, or as YAML to standard output for "-". */
    void writeModel(Model model, Path file) {
        if (isStandard(file)) {
            write(model.document().toYaml());
        } else {
            ModelFiles.write(model, file);
        }
    }

    void write(byte[] bytes) {
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void flush() {
        text.flush();
        err.flush();
    }
}
