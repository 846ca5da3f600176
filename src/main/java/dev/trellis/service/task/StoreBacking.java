package dev.trellis.service.task;

import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.sequence.StatusTable;
import dev.trellis.engine.sequence.StoredSequences;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.codec.StoredValue;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** A partition's state store, as the engine's bytes. */
public final class StoreBacking implements CachedStore.Backing {
    private final KeyValueStore<Bytes, byte[]> store;
    private final ObjIntConsumer<String> growth;

    /**
     * Wraps a store.
     *
     * @param growth hears by how many bytes a model's stored values have grown
     */
    public StoreBacking(KeyValueStore<Bytes, byte[]> store, ObjIntConsumer<String> growth) {
        this.store = store;
        this.growth = growth;
    }

    /** The store that holds the state. Its cache leaves the changelog one write for each key and commit. */
    public static StoreBuilder<KeyValueStore<Bytes, byte[]>> store(String name) {
        return Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name), Serdes.Bytes(), Serdes.ByteArray())
                .withCachingEnabled();
    }

    /**
     * Reports what the store already holds, so that gauges are right after a restart or a rebalance.
     *
     * @return the models that have state here
     */
    public Set<ModelId> measure(Function<String, ModelMonitor> monitors) {
        Set<ModelId> models = new HashSet<>();
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                KeyedStore.Key key = CachedStore.keyOf(entry.key.get());
                StoredValue.Payload payload = StoredValue.open(entry.value);
                if (key != null && payload != null) {
                    models.add(key.model());
                    grew(key.model().name(), key.space().measured() ? entry.value.length : 0);
                    if (key.space() == KeyedStore.Space.SEQUENCE) {
                        monitors.apply(key.model().name()).moved(null, StoredSequences.stateOf(payload.bytes()));
                    } else if (key.space() == KeyedStore.Space.STATUS) {
                        StatusTable.count(key.name(), monitors.apply(key.model().name()));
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
    public List<byte[]> keys(byte[] from, byte[] to, int limit) {
        List<byte[]> keys = new ArrayList<>();
        try (KeyValueIterator<Bytes, byte[]> found = store.range(Bytes.wrap(from), Bytes.wrap(to))) {
            while (keys.size() < limit && found.hasNext()) {
                keys.add(found.next().key.get());
            }
        }
        return keys;
    }

    @Override
    public void grew(String model, int bytes) {
        growth.accept(model, bytes);
    }
}
