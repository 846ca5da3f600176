package dev.trellis.streams;

import dev.trellis.engine.CachedStates;
import dev.trellis.engine.Sequences;
import dev.trellis.engine.States;
import dev.trellis.event.Stored;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/** A partition's state store, as the engine's bytes. */
final class StoreBacking implements CachedStates.Backing {
    private final KeyValueStore<Bytes, byte[]> store;
    private final Census census;

    StoreBacking(KeyValueStore<Bytes, byte[]> store, Census census) {
        this.store = store;
        this.census = census;
    }

    /** Counts what the store holds already, so that gauges are right after a restart or a rebalance. */
    void takeCensus() {
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                States.Key key = CachedStates.keyOf(entry.key.get());
                ByteBuffer payload = Stored.open(entry.value);
                if (key != null && payload != null) {
                    grew(key.model(), key.space().measured() ? entry.value.length : 0);
                    if (key.space() == States.Space.SEQUENCE) {
                        census.of(key.model()).moved(null, Sequences.stateOf(payload));
                    }
                }
            });
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return store.get(Bytes.wrap(key));
    }

    @Override
    public void put(byte[] key, byte @Nullable [] value) {
        store.put(Bytes.wrap(key), value);
    }

    @Override
    public List<byte[]> keys(byte[] prefix, int limit) {
        List<byte[]> keys = new ArrayList<>();
        try (KeyValueIterator<Bytes, byte[]> found = store.prefixScan(prefix, new ByteArraySerializer())) {
            while (keys.size() < limit && found.hasNext()) {
                keys.add(found.next().key.get());
            }
        }
        return keys;
    }

    @Override
    public void grew(String model, int bytes) {
        census.of(model).grew(bytes);
    }
}
