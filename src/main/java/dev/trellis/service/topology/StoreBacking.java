package dev.trellis.service.topology;

import dev.trellis.engine.sequence.StoredSequences;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.service.metrics.PartitionMetrics;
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
final class StoreBacking implements CachedStore.Backing {
    private final KeyValueStore<Bytes, byte[]> store;
    private final PartitionMetrics metrics;

    StoreBacking(KeyValueStore<Bytes, byte[]> store, PartitionMetrics metrics) {
        this.store = store;
        this.metrics = metrics;
    }

    /** Counts what the store holds already, so that gauges are right after a restart or a rebalance, and returns whose it is. */
    Set<ModelId> measure() {
        Set<ModelId> models = new HashSet<>();
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {
                KeyedStore.Key key = CachedStore.keyOf(entry.key.get());
                StoredValue.Payload payload = StoredValue.open(entry.value);
                if (key != null && payload != null) {
                    models.add(key.model());
                    grew(key.model().name(), key.space().measured() ? entry.value.length : 0);
                    if (key.space() == KeyedStore.Space.SEQUENCE) {
                        metrics.of(key.model().name()).moved(null, StoredSequences.stateOf(payload.bytes()));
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
        metrics.of(model).grew(bytes);
    }
}
