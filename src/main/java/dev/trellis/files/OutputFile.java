package dev.trellis.files;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes the file that a command's {@code -o} names. */
public final class OutputFile {
    private OutputFile() {}

    /** An existing file is replaced whole or not at all, and keeps its permissions. A link or device is written through. */
    public static void write(Path file, byte[] bytes) {
        try {
            if (Files.exists(file) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
                Files.write(file, bytes);
            } else {
                replace(file, bytes);
            }
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    private static void replace(Path file, byte[] bytes) throws IOException {
        // The name is always the same, so the next run removes a draft that kill -9 has left.
        Path draft = file.resolveSibling("." + file.getFileName() + ".part");
        Files.deleteIfExists(draft);
        draft.toFile().deleteOnExit();
        if (Files.exists(file)) {
            // The copy has the file's mode, owner and group before any new byte is in it.
            Files.copy(file, draft, StandardCopyOption.COPY_ATTRIBUTES);
        }
        Files.move(Files.write(draft, bytes), file, StandardCopyOption.ATOMIC_MOVE);
    }
}
