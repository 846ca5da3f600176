package dev.trellis.service.broker;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * Guards against KAFKA-20979. A clean stop trims the index files but does not sync them, so after a power loss they may
 * end in zeros. The broker would trust them, take the records for ones from 1970, and delete them.
 */
final class CleanStop {
    /** The size at which the broker allocates an index, rounded down to whole entries. A full segment needs far less. */
    private static final long UNTRIMMED_BYTES = (10 << 20) - 12;

    private static final String MARKER = ".kafka_cleanshutdown";

    private CleanStop() {}

    /** Removes the marker of a clean stop if an index is untrimmed. The broker then rebuilds them, as after a crash. */
    static void verify(Path folder) {
        try (Stream<Path> untrimmed = Files.find(
                folder,
                2,
                (file, attributes) -> file.toString().endsWith("index") && attributes.size() >= UNTRIMMED_BYTES)) {
            if (untrimmed.findAny().isPresent()) {
                Files.deleteIfExists(folder.resolve(MARKER));
            }
        } catch (IOException e) {
            throw UserError.of(folder, e);
        } catch (UncheckedIOException e) {
            throw new UserError(folder + ": cannot read the broker's folder: " + e.getMessage(), e);
        }
    }
}
