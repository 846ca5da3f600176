package dev.trellis.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Deployed;
import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the models topic. It holds the entries, and only the places of the versions, which may be large. */
final class ModelLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelLog.class);
    private static final Duration POLL = Duration.ofMillis(100);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TopicPartition partition;
    private final Map<String, ModelEntry> entries = new TreeMap<>();
    private final Map<String, Long> offsets = new HashMap<>();

    ModelLog(Cluster cluster) {
        consumer = cluster.consumer();
        partition = new TopicPartition(cluster.topics().models(), 0);
        consumer.assign(List.of(partition));
    }

    Map<String, ModelEntry> entries() {
        return entries;
    }

    /** The keys of the stored parts of a model's versions. */
    List<String> partKeys(String name) {
        return offsets.keySet().stream()
                .filter(key -> key.startsWith("version/" + name + "/"))
                .toList();
    }

    void readToEnd() {
        long end = end();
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

    /** Reads what comes within a moment, and returns whether anything did. */
    boolean poll() {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        for (ConsumerRecord<byte[], byte[]> record : records) {
            Object content = ModelRecords.read(record.key(), record.value());
            if (content instanceof ModelEntry entry) {
                entries.put(entry.name(), entry);
            } else if (content instanceof ModelRecords.Part part) {
                offsets.put(part.key(), record.offset());
            } else if (record.value() != null) {
                LOG.warn(
                        "Passed over offset {} of {}: it was not written by `trellis model put`",
                        record.offset(),
                        record.topic());
            } else if (record.key() != null) {
                offsets.remove(new String(record.key(), UTF_8));
            }
        }
        return !records.isEmpty();
    }

    Deployed load(String name, ModelEntry.Release release) {
        Model model = load(name, release.version());
        return new Deployed(
                model,
                release.lineage(),
                release.base().equals(release.version()) ? model : load(name, release.base()));
    }

    Model load(String name, String version) {
        try {
            Model model = ModelFiles.read(
                    new SequenceInputStream(Collections.enumeration(parts(name, version))), name + ".json");
            // The stored hash stands, whatever a later release would make of the same content.
            return new Model(name, version, model.definition());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<InputStream> parts(String name, String version) {
        String prefix = "version/" + name + "/" + version + "/";
        long resume = position();
        long end = end();
        Map<Integer, InputStream> parts = new TreeMap<>();
        int count = Integer.MAX_VALUE;
        consumer.seek(
                partition,
                offsets.entrySet().stream()
                        .filter(entry -> entry.getKey().startsWith(prefix))
                        .mapToLong(Map.Entry::getValue)
                        .min()
                        .orElse(end));
        try {
            while (parts.size() < count && position() < end) {
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    if (ModelRecords.read(record.key(), record.value()) instanceof ModelRecords.Part part
                            && part.key().startsWith(prefix)) {
                        parts.put(part.index(), new ByteArrayInputStream(part.json()));
                        count = part.count();
                    }
                }
            }
        } finally {
            consumer.seek(partition, resume);
        }
        if (parts.size() < count) {
            throw new UserError("version " + version + " of the model " + name + " is no longer whole in "
                    + partition.topic() + "; put its file again");
        }
        return List.copyOf(parts.values());
    }

    @Override
    public void close() {
        consumer.close();
    }
}
