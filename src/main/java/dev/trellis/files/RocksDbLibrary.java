package dev.trellis.files;

import dev.trellis.event.UserError;
import java.io.IOException;
import org.rocksdb.NativeLibraryLoader;

/** Loads RocksDB's native library. Left to itself, RocksDB unpacks a copy that only an orderly exit deletes. */
public final class RocksDbLibrary {
    private static boolean loaded;

    private RocksDbLibrary() {}

    /** Must come before any other use of RocksDB. The copy is deleted as soon as it is loaded. */
    public static synchronized void load() {
        if (loaded) {
            return;
        }
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            NativeLibraryLoader.getInstance().loadLibrary(folder.path().toString());
            loaded = true;
        } catch (IOException | UnsatisfiedLinkError e) {
            throw new UserError(
                    "cannot load RocksDB from the temporary folder (" + e.getMessage()
                            + "); choose another with JAVA_OPTS=-Djava.io.tmpdir=DIR",
                    e);
        }
    }
}
