package dev.trellis.internal.format;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes the file that a user names for some output. */
public final class OutputFile {
    private OutputFile() {}

    /** Writes a file's content. */
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** An existing file is replaced whole or not at all, and keeps its permissions. A link or device is written through. */
    public static void write(Path file, Content content) {
        try {
            if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                fill(file, content);
            } else {
                replace(file, content);
            }
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    private static void replace(Path file, Content content) throws IOException {
        // The name is always the same, so the next run removes a draft that kill -9 has left.
        Path draft = file.resolveSibling("." + file.getFileName() + ".part");
        Files.deleteIfExists(draft);
        draft.toFile().deleteOnExit();
        if (Files.exists(file)) {
            // The copy has the file's mode, owner and group before any new byte is in it.
            Files.copy(file, draft, StandardCopyOption.COPY_ATTRIBUTES);
        }
        fill(draft, content);
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void fill(Path file, Content content) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            content.writeTo(out);
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
    }
}
