package dev.trellis.service.topology;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.engine.sequence.KeyQuery;
import dev.trellis.engine.sequence.StoredSequences;
import dev.trellis.engine.state.ModelId;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.Models;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyQueryMetadata;
import org.apache.kafka.streams.StreamsMetadata;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.HostInfo;
import org.jspecify.annotations.Nullable;

/** Reads open sequences from this instance's stores, and knows which instance has the others. */
public final class Lookups {
    private final Supplier<@Nullable KafkaStreams> running;
    private final Models models;
    private final int partitions;
    private final HostInfo self;
    private final OpenPartitions open;
    private final @Nullable String defaultModel;

    /** The key's partition is between owners, or still being restored. */
    public static final class Moving extends RuntimeException {
        private static final long serialVersionUID = 1;

        Moving() {
            super("the key's partition is moving; try again shortly", null, false, false);
        }
    }

    public Lookups(Supplier<@Nullable KafkaStreams> running, TopologyContext shared, String advertised) {
        this.running = running;
        models = shared.models();
        partitions = shared.partitions();
        open = shared.open();
        defaultModel = shared.defaultModel();
        self = HostInfo.buildFromEndpoint(advertised);
    }

    /** The host and port of the instance that has a key, or nothing if this one does. */
    public Optional<String> owner(String key) {
        KeyQueryMetadata metadata =
                whileSettled(() -> streams().queryMetadataForKey(Topics.STATE_STORE, key, new StringSerializer()));
        if (metadata == null || metadata.activeHost().port() < 0) {
            throw new Moving();
        }
        return Optional.of(metadata.activeHost())
                .filter(host -> !host.equals(self))
                .map(Lookups::address);
    }

    /** The hosts and ports of the other instances. */
    public List<String> peers() {
        try {
            return whileSettled(() -> streams().metadataForAllStreamsClients()).stream()
                    .map(StreamsMetadata::hostInfo)
                    .filter(host -> !host.equals(self))
                    .map(Lookups::address)
                    .toList();
        } catch (Moving e) {
            return List.of();
        }
    }

    private static String address(HostInfo host) {
        return Utils.formatAddress(host.host(), host.port());
    }

    private KafkaStreams streams() {
        return Optional.ofNullable(running.get()).orElseThrow(Moving::new);
    }

    private ModelId id(String model) {
        return Optional.ofNullable(models.find(model)).orElseThrow(Moving::new).id();
    }

    private int home(String key) {
        return Topics.home(key.getBytes(UTF_8), partitions);
    }

    /** A sequence that this instance has. It includes events whose transaction is still open. */
    public Optional<StoredSequences.View> find(String model, String key, int top) {
        return whileSettled(() -> open.read(home(key), store -> new StoredSequences(id(model), store).find(key, top)));
    }

    /** The first keys that a query asks for in each of this instance's partitions, by partition. One that is held up is left out. */
    public Map<Integer, List<KeyQuery.Row>> page(String model, KeyQuery query) {
        Map<Integer, List<KeyQuery.Row>> pages = new TreeMap<>();
        for (int partition : open.numbers()) {
            try {
                pages.put(
                        partition,
                        whileSettled(() ->
                                open.read(partition, store -> new StoredSequences(id(model), store).page(query))));
            } catch (Moving e) {
                // The caller sees that it is missing.
            }
        }
        return pages;
    }

    /** The partitions that this instance runs now. */
    public Set<Integer> running() {
        return Set.copyOf(open.numbers());
    }

    /** How many partitions all instances share. */
    public int partitions() {
        return partitions;
    }

    /** The model of the records that name none. */
    public @Nullable String defaultModel() {
        return defaultModel;
    }

    private static <T> T whileSettled(Supplier<T> query) {
        try {
            return query.get();
        } catch (InvalidStateStoreException | IllegalStateException e) {
            throw new Moving();
        }
    }
}
