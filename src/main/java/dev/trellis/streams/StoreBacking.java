package dev.trellis.streams;

import dev.trellis.engine.CachedStates;
import dev.trellis.engine.ModelId;
import dev.trellis.engine.Sequences;
import dev.trellis.engine.States;
import dev.trellis.event.Stored;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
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

    /** Counts what the store holds already, so that gauges are right after a restart or a rebalance, and returns whose it is. */
    Set<ModelId> takeCensus() {
        Set<ModelId> models = new HashSet<>();
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                States.Key key = CachedStates.keyOf(entry.key.get());
                Stored.Payload payload = Stored.open(entry.value);
                if (key != null && payload != null) {
                    models.add(key.model());
                    grew(key.model().name(), key.space().measured() ? entry.value.length : 0);
                    if (key.space() == States.Space.SEQUENCE) {
                        census.of(key.model().name()).moved(null, Sequences.stateOf(payload.bytes()));
                    }
                }
            });
        }
        return models;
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
