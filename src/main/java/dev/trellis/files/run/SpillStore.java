package dev.trellis.files.run;

import dev.trellis.engine.state.CachedStore;
import dev.trellis.event.UserError;
import dev.trellis.files.RocksDbLibrary;
import dev.trellis.files.TemporaryFolder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** Holds the state of the keys that do not fit the heap. It stays in memory while small, so most runs touch no disk. */
public final class SpillStore implements CachedStore.Backing, AutoCloseable {
    private static final int SMALL_BYTES = 4 << 20;

    private final Map<ByteBuffer, byte[]> small = new HashMap<>();
    private long bytes;
    private @Nullable Disk disk;

    private record Disk(TemporaryFolder folder, RocksDB db, WriteOptions writes) {}

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return disk == null ? small.get(ByteBuffer.wrap(key)) : disk.db.get(key);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        try {
            if (disk == null) {
                small.compute(ByteBuffer.wrap(key), (same, before) -> value);
                bytes += value == null ? 0 : value.length;
                disk = bytes > SMALL_BYTES ? spill() : null;
            } else if (value == null) {
                disk.db.delete(disk.writes, key);
            } else {
                disk.db.put(disk.writes, key, value);
            }
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    private Disk spill() throws RocksDBException {
        RocksDbLibrary.load();
        TemporaryFolder folder = TemporaryFolder.create();
        Options options = new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(new BlockBasedTableConfig().setFilterPolicy(new BloomFilter()));
        Disk opened = new Disk(
                folder, RocksDB.open(options, folder.path().toString()), new WriteOptions().setDisableWAL(true));
        for (Map.Entry<ByteBuffer, byte[]> entry : small.entrySet()) {
            opened.db.put(opened.writes, entry.getKey().array(), entry.getValue());
        }
        small.clear();
        return opened;
    }

    private static UserError failure(Exception cause) {
        return new UserError(
                "the temporary folder " + System.getProperty("java.io.tmpdir") + ": " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        if (disk != null) {
            disk.db.close();
            disk.folder.close();
        }
    }
}
