package dev.trellis.service.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.TopicIdentity;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the models topic. It holds the small records, and only the offsets of the versions, which may be large. */
public final class ModelLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelLog.class);
    private static final Duration POLL = Duration.ofMillis(100);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TopicPartition partition;
    private final Map<String, Written> entries = new TreeMap<>();
    private final NavigableMap<String, PartPlace> parts = new TreeMap<>();
    private final Map<String, TopicIdentity> topics = new HashMap<>();
    private SourceSet sources = SourceSet.NONE;

    /** An entry, the offset of its record, and the entry that it replaced. */
    record Written(ModelEntry entry, long offset, ModelEntry replaced) {}

    private record PartPlace(long offset, int count, int bytes) {}

    /** One stored version of a model. */
    record Version(String name, String hash) {}

    public ModelLog(Cluster cluster) {
        consumer = cluster.consumer();
        partition = new TopicPartition(cluster.topics().models(), 0);
        consumer.assign(List.of(partition));
    }

    List<ModelEntry> entries() {
        return entries.values().stream().map(Written::entry).toList();
    }

    Written written(String name) {
        return entries.getOrDefault(name, new Written(ModelEntry.none(name), -1, ModelEntry.none(name)));
    }

    SourceSet sources() {
        return sources;
    }

    /** The topics that the state depends on, as they were when the service last recorded them. */
    public Map<String, TopicIdentity> topics() {
        return topics;
    }

    /** The keys of the stored parts of a model's versions. */
    List<String> partKeys(String name) {
        return List.copyOf(under("version/" + name).keySet());
    }

    private Map<String, PartPlace> under(String prefix) {
        return parts.subMap(prefix + "/", prefix + (char) ('/' + 1));
    }

    private Collection<PartPlace> places(Version version) {
        return under(ModelRecords.versionKey(version.name, version.hash)).values();
    }

    /** Whether every part of a version is there. */
    boolean has(Version version) {
        Collection<PartPlace> places = places(version);
        return places.stream().anyMatch(place -> place.count == places.size());
    }

    /** The length of a version's JSON. */
    long bytes(Version version) {
        return places(version).stream().mapToLong(PartPlace::bytes).sum();
    }

    void readToEnd() {
        readTo(end());
    }

    public void readTo(long end) {
        while (position() < end) {
            poll();
        }
    }

    private long end() {
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }

    long position() {
        return consumer.position(partition);
    }

    /** Polls once, and returns whether there were any records. */
    boolean poll() {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        records.forEach(this::take);
        return !records.isEmpty();
    }

    private void take(ConsumerRecord<byte[], byte[]> record) {
        Object content = ModelRecords.read(record.key(), record.value());
        if (content instanceof ModelEntry entry) {
            entries.put(entry.name(), new Written(entry, record.offset(), written(entry.name()).entry));
        } else if (content instanceof ModelRecords.Part part) {
            parts.put(part.key(), new PartPlace(record.offset(), part.count(), part.json().length));
        } else if (content instanceof SourceSet set) {
            sources = set;
        } else if (content instanceof TopicIdentity topic) {
            topics.put(topic.name(), topic);
        } else if (record.value() != null) {
            LOG.warn(
                    "Passed over offset {} of {}: it was not written by `trellis model put`",
                    record.offset(),
                    record.topic());
        } else if (record.key() != null) {
            parts.remove(new String(record.key(), UTF_8));
        }
    }

    Model load(Version version) {
        List<Model> loaded = new ArrayList<>();
        read(List.of(version), (same, json) -> loaded.add(parse(version, json)));
        return loaded.get(0);
    }

    /** Hands over the JSON of some versions, in parts. It is one pass over the topic, because each seek waits for a fetch. */
    void read(Collection<Version> versions, BiConsumer<Version, List<byte[]>> action) {
        NavigableMap<Long, Version> wanted = new TreeMap<>();
        versions.forEach(version -> places(version).forEach(place -> wanted.put(place.offset, version)));
        Map<Version, Map<Integer, byte[]>> unfinished = new HashMap<>();
        versions.forEach(version -> unfinished.put(version, new TreeMap<>()));
        readParts(wanted, (version, part) -> {
            Map<Integer, byte[]> own = requireNonNull(unfinished.get(version));
            own.put(part.index(), part.json());
            if (own.size() == part.count()) {
                unfinished.remove(version);
                action.accept(version, List.copyOf(own.values()));
            }
        });
        if (!unfinished.isEmpty()) {
            throw unloadable(
                    unfinished.keySet().iterator().next(),
                    "it is no longer whole in " + partition.topic() + "; put its file again");
        }
    }

    /** Reads from the first wanted offset until the last. */
    private void readParts(NavigableMap<Long, Version> wanted, BiConsumer<Version, ModelRecords.Part> action) {
        if (wanted.isEmpty()) {
            return;
        }
        long resume = position();
        consumer.seek(partition, wanted.firstKey());
        try {
            while (position() <= wanted.lastKey()) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    Version version = wanted.get(record.offset());
                    if (version != null
                            && ModelRecords.read(record.key(), record.value()) instanceof ModelRecords.Part part) {
                        action.accept(version, part);
                    }
                }
            }
        } finally {
            consumer.seek(partition, resume);
        }
    }

    static Model parse(Version version, List<byte[]> json) {
        try {
            Model model = ModelFiles.read(
                    new SequenceInputStream(Collections.enumeration(
                            json.stream().map(ByteArrayInputStream::new).toList())),
                    version.name + ".json");
            // Keep the stored version hash, even if this release would compute another for the same content.
            return new Model(version.name, version.hash, model.definition());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (UserError e) {
            throw unloadable(version, e.getMessage() + ". Run the release that stored it, or put another version");
        }
    }

    private static UserError unloadable(Version version, String cause) {
        return new UserError("cannot load version " + version.hash + " of the model " + version.name + ": " + cause);
    }

    @Override
    public void close() {
        consumer.close();
    }
}
