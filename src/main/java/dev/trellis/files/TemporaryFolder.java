package dev.trellis.files;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.file.PathUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder that is deleted when it is closed or the process ends. It holds a lock, by which the next process tells the
 * folders that kill -9 has left, and deletes them.
 */
public final class TemporaryFolder implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(TemporaryFolder.class);
    private static final String PREFIX = "trellis-tmp-";
    private static final String LOCK = "owner.lock";

    private static boolean swept;

    private final Path path;
    private final FileChannel lock;
    private Runnable beforeDeleting = () -> {};

    private TemporaryFolder(Path path) throws IOException {
        this.path = path;
        // The file gets its name once it is locked, so that no other process finds it free.
        Path draft = path.resolve(LOCK + ".new");
        lock = FileChannel.open(draft, CREATE_NEW, WRITE);
        lock.lock();
        Files.move(draft, path.resolve(LOCK));
    }

    public static synchronized TemporaryFolder create() {
        try {
            TemporaryFolder folder = new TemporaryFolder(Files.createTempDirectory(PREFIX));
            folder.closeAtExit();
            // Only once, because testing a file lock that this process holds would release it.
            if (!swept) {
                swept = true;
                folder.deleteAbandoned();
            }
            return folder;
        } catch (IOException e) {
            throw UserError.of("the temporary folder " + System.getProperty("java.io.tmpdir"), e);
        }
    }

    private void closeAtExit() {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(this::closeWhileExiting, "trellis-clean"));
        } catch (IllegalStateException exiting) {
            close();
            throw exiting;
        }
    }

    private void closeWhileExiting() {
        // Work that is still running during shutdown may fail now, and its stack trace would tell the user nothing.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> LOG.debug("Failed during the exit", failure));
        close();
    }

    private void deleteAbandoned() throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(path.getParent(), PREFIX + "*")) {
            for (Path other : folders) {
                if (!other.equals(path) && Files.isDirectory(other, NOFOLLOW_LINKS)) {
                    deleteIfAbandoned(other);
                }
            }
        }
    }

    private void deleteIfAbandoned(Path other) {
        try (FileChannel channel = FileChannel.open(other.resolve(LOCK), WRITE, NOFOLLOW_LINKS)) {
            if (Files.getOwner(other, NOFOLLOW_LINKS).equals(Files.getOwner(path)) && channel.tryLock() != null) {
                PathUtils.deleteDirectory(other);
            }
        } catch (IOException e) {
            LOG.debug("{} is another user's, or another process is making or deleting it", other, e);
        }
    }

    public Path path() {
        return path;
    }

    /** Starts something that works in the folder. A signal waits for the start, and stops it before the folder goes. */
    public synchronized <T> T start(Supplier<T> start, Consumer<T> stop) {
        T started = start.get();
        beforeDeleting = () -> stop.accept(started);
        return started;
    }

    @Override
    public synchronized void close() {
        if (!lock.isOpen()) {
            return;
        }
        try (lock) {
            beforeDeleting.run();
            // Renamed first, so that a thread that is still at work can add no file to it.
            PathUtils.deleteDirectory(Files.move(path, path.resolveSibling(path.getFileName() + "-old")));
        } catch (IOException e) {
            LOG.warn("Cannot delete the temporary folder {}: {}", path, e.getMessage());
        }
    }
}
