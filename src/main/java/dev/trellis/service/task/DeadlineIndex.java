package dev.trellis.service.task;

import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.internal.codec.StoredValue;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;

/** A partition's deadlines, as an index in order of time. */
public final class DeadlineIndex implements Deadlines {
    private static final byte[] PRESENT = {StoredValue.FIRST_FORMAT};
    private static final Bytes LOWEST = Bytes.wrap(new byte[Long.BYTES]);
    private static final int AT_ONCE = 1000;

    private final KeyValueStore<Bytes, byte[]> store;

    /** Where scans begin, so that they skip the tombstones of earlier sweeps. Only postponed entries are below it. */
    private Bytes floor = LOWEST;

    private final long watchedSince;
    private long earliest;

    interface Action {
        /** Returns false to leave the deadline in the store, where sweeps pass over it until {@link #rewind}. */
        boolean expire(KeyedStore.Key key, long deadline);
    }

    public DeadlineIndex(KeyValueStore<Bytes, byte[]> store, long watchedSince) {
        this.store = store;
        this.watchedSince = watchedSince;
    }

    @Override
    public long watchedSince() {
        return watchedSince;
    }

    /** The store that holds an index. It is not cached, because each scan would have to merge the cache. */
    public static StoreBuilder<KeyValueStore<Bytes, byte[]>> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray());
    }

    /** No deadline is before this. */
    public long earliest() {
        return earliest;
    }

    /** Makes the next sweep begin with the deadlines that were postponed. */
    void rewind() {
        floor = LOWEST;
        earliest = 0;
    }

    private static Bytes entry(long time, KeyedStore.Key key) {
        byte[] name = CachedStore.bytesOf(key);
        return Bytes.wrap(ByteBuffer.allocate(Long.BYTES + name.length)
                .putLong(time)
                .put(name)
                .array());
    }

    @Override
    public void move(KeyedStore.Key key, long from, long to) {
        if (from != NEVER) {
            store.put(entry(from, key), null);
        }
        if (to != NEVER) {
            Bytes entry = entry(to, key);
            store.put(entry, PRESENT);
            floor = entry.compareTo(floor) < 0 ? entry : floor;
            earliest = Math.min(earliest, to);
        }
    }

    /** Fires the deadlines up to a moment, for no longer than a budget, so that no transaction stalls. */
    void sweep(long now, Duration budget, Action action) {
        long stop = System.nanoTime() + budget.toNanos();
        while (earliest <= now && System.nanoTime() < stop) {
            for (Bytes entry : takeDue(now)) {
                if (System.nanoTime() >= stop) {
                    // One deadline may release many events, so the budget holds for each.
                    floor = entry;
                    earliest = timeOf(entry);
                    return;
                }
                byte[] bytes = entry.get();
                store.put(entry, null);
                KeyedStore.Key key = bytes.length <= Long.BYTES
                        ? null
                        : CachedStore.keyOf(Arrays.copyOfRange(bytes, Long.BYTES, bytes.length));
                if (key != null && !action.expire(key, timeOf(entry))) {
                    store.put(entry, PRESENT);
                }
            }
        }
    }

    private List<Bytes> takeDue(long now) {
        List<Bytes> due = new ArrayList<>();
        earliest = NEVER;
        try (KeyValueIterator<Bytes, byte[]> entries = store.range(floor, null)) {
            while (entries.hasNext()) {
                Bytes entry = entries.next().key;
                if (timeOf(entry) > now || due.size() == AT_ONCE) {
                    floor = entry;
                    earliest = timeOf(entry);
                    break;
                }
                due.add(entry);
                floor = Bytes.wrap(Arrays.copyOf(entry.get(), entry.get().length + 1));
            }
        }
        return due;
    }

    private static long timeOf(Bytes entry) {
        return entry.get().length < Long.BYTES
                ? 0
                : ByteBuffer.wrap(entry.get()).getLong();
    }
}
