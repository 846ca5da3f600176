package dev.trellis.service.broker;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.InterruptException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Bounds the embedded broker's disk. Results go by age and size, and input only once it is both old and read. */
public final class Retention implements AutoCloseable {
    static final long TOPIC_BYTES = 1L << 30;
    static final Duration AGE = Duration.ofDays(7);

    private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
    private static final int SEGMENTS = 4;
    private static final long SMALLEST_SEGMENT = 2 << 20;
    private static final long SWEEP_MINUTES = 5;

    private final Admin admin;
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    Retention(String address) {
        admin = Admin.create(Map.of(
                AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG,
                address,
                AdminClientConfig.ENABLE_METRICS_PUSH_CONFIG,
                false));
    }

    /** Caps the result topics, which must exist, and from now on deletes old input that the group has read. */
    @SuppressWarnings("FutureReturnValueIgnored") // A sweep logs its own failure.
    public static Retention start(String address, String group, List<String> results) {
        Retention retention = new Retention(address);
        try {
            retention.cap(results, TOPIC_BYTES);
        } catch (RuntimeException e) {
            retention.close();
            throw e;
        }
        retention.timer.scheduleWithFixedDelay(() -> retention.sweep(group), 1, SWEEP_MINUTES, TimeUnit.MINUTES);
        return retention;
    }

    /** A setting that a topic already has of its own stays, so that the user can choose another. */
    void cap(List<String> topics, long bytes) {
        Map<String, TopicDescription> descriptions =
                await(admin.describeTopics(topics).allTopicNames());
        List<ConfigResource> resources = topics.stream()
                .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                .toList();
        Map<ConfigResource, Collection<AlterConfigOp>> changes = new HashMap<>();
        await(admin.describeConfigs(resources).all()).forEach((topic, config) -> {
            int partitions =
                    requireNonNull(descriptions.get(topic.name())).partitions().size();
            changes.put(topic, missingLimits(config, bytes / partitions));
        });
        changes.values().removeIf(Collection::isEmpty);
        if (!changes.isEmpty()) {
            await(admin.incrementalAlterConfigs(changes).all());
        }
    }

    private static List<AlterConfigOp> missingLimits(Config config, long partitionBytes) {
        // Kafka deletes whole segments, so a partition passes its share by up to one of them.
        Map<String, Long> limits = Map.of(
                TopicConfig.RETENTION_MS_CONFIG, AGE.toMillis(),
                TopicConfig.RETENTION_BYTES_CONFIG, partitionBytes,
                TopicConfig.SEGMENT_BYTES_CONFIG, Math.max(SMALLEST_SEGMENT, partitionBytes / SEGMENTS));
        return limits.entrySet().stream()
                .filter(limit -> config.get(limit.getKey()).source() != ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
                .map(limit -> new AlterConfigOp(
                        new ConfigEntry(limit.getKey(), limit.getValue().toString()), AlterConfigOp.OpType.SET))
                .toList();
    }

    private void sweep(String group) {
        try {
            deleteRead(group, Instant.now().minus(AGE));
        } catch (UserError e) {
            LOG.warn("Old input is kept for now: {}", e.getMessage());
        }
    }

    /** Deletes the records from before a time that lie below the group's committed offsets. */
    void deleteRead(String group, Instant before) {
        Map<TopicPartition, OffsetAndMetadata> committed =
                await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
        Map<TopicPartition, OffsetSpec> times = new HashMap<>();
        committed.keySet().forEach(partition -> times.put(partition, OffsetSpec.forTimestamp(before.toEpochMilli())));
        Map<TopicPartition, RecordsToDelete> deletions = new HashMap<>();
        await(admin.listOffsets(times).all()).forEach((partition, firstRecent) -> {
            long read = requireNonNull(committed.get(partition)).offset();
            // The offset is negative if no record is recent.
            long end = firstRecent.offset() < 0 ? read : Math.min(read, firstRecent.offset());
            deletions.put(partition, RecordsToDelete.beforeOffset(end));
        });
        await(admin.deleteRecords(deletions).all());
    }

    private static <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw new UserError("cannot apply the embedded broker's retention: " + e.getMessage(), e);
        } catch (InterruptedException e) {
            throw new InterruptException(e);
        }
    }

    @Override
    public void close() {
        timer.shutdownNow();
        admin.close(Duration.ZERO);
    }
}
