package dev.trellis.cli;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/** The folder that one process keeps its broker, stores and name in. It is locked while open. */
final class DataFolder implements AutoCloseable {
    private final Path path;
    private final FileChannel lock;

    DataFolder(Path path) {
        this.path = path.toAbsolutePath();
        try {
            Files.createDirectories(this.path);
            lock = FileChannel.open(this.path.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (!tryLock()) {
                lock.close();
                throw new UserError(
                        path + ": another Trellis is using this folder; give each its own --data and --port");
            }
        } catch (IOException e) {
            throw UserError.of(path, e);
        }
    }

    private boolean tryLock() throws IOException {
        try {
            return lock.tryLock() != null;
        } catch (OverlappingFileLockException e) {
            return false;
        }
    }

    Path broker() {
        return path.resolve("kafka");
    }

    Path state() {
        return path.resolve("state");
    }

    /** A name that is made once and then stays with the folder. */
    String instance() {
        Path file = path.resolve("instance");
        try {
            if (!Files.exists(file) || Files.size(file) == 0) {
                Files.writeString(
                        file,
                        UUID.randomUUID().toString().substring(0, 13),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.SYNC);
            }
            return Files.readString(file).strip();
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
