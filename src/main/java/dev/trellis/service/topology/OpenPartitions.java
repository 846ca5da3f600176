package dev.trellis.service.topology;

import dev.trellis.engine.state.KeyedStore;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/** The state of the partitions that this instance runs, for other threads to read between two records. */
public final class OpenPartitions {
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Map<Integer, Open> open = new ConcurrentHashMap<>();

    /** Its stream thread holds the lock whenever it uses the state. */
    private record Open(Lock lock, KeyedStore store) {}

    void add(int partition, Lock lock, KeyedStore store) {
        open.put(partition, new Open(lock, store));
    }

    void remove(int partition, Lock lock, KeyedStore store) {
        open.remove(partition, new Open(lock, store));
    }

    Set<Integer> numbers() {
        return open.keySet();
    }

    /**
     * Reads one partition's state.
     *
     * @throws Lookups.Moving if it is not here, or is held up
     */
    <T> T read(int partition, Function<KeyedStore, T> query) {
        Open found = open.get(partition);
        try {
            if (found != null && found.lock.tryLock(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    if (found.equals(open.get(partition))) {
                        return query.apply(found.store);
                    }
                } finally {
                    found.lock.unlock();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        throw new Lookups.Moving();
    }
}
