package dev.trellis.service;

import dev.trellis.model.Model;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Source;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/**
 * What one instance is asked to do.
 *
 * @param models the models to publish, unless their version has been seen before
 * @param partitions the count that the user asked for, if any
 * @param usualPartitions the count for new topics otherwise
 * @param stateFolder where the stores are kept
 * @param instance a name that stays the same across restarts
 * @param returns whether the instance will soon be back after a stop, so that its partitions should wait for it
 * @param advertised the host and port at which other instances reach this one's HTTP server
 * @param resumeAt where to go on in partitions whose committed offset is lost; without it, the service refuses to start
 */
public record ServiceSettings(
        List<Model> models,
        @Nullable String defaultModel,
        List<Source> sources,
        Format format,
        int threads,
        @Nullable Integer partitions,
        int usualPartitions,
        int standbys,
        Path stateFolder,
        String instance,
        boolean returns,
        String advertised,
        @Nullable ResumePoint resumeAt) {

    /** The Kafka Streams settings, before the user's own. */
    public Map<String, Object> streamsDefaults(String applicationId) {
        Map<String, Object> config = new HashMap<>();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
        config.put(StreamsConfig.CLIENT_ID_CONFIG, applicationId + "-" + instance);
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        config.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, threads);
        config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, standbys);
        config.put(StreamsConfig.STATE_DIR_CONFIG, stateFolder.toString());
        config.put(StreamsConfig.APPLICATION_SERVER_CONFIG, advertised);
        config.put(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 100);
        config.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, 64 << 20);
        config.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, BoundedRocksDb.class);
        // Nothing here joins by time, so no partition need wait for another's fetch.
        config.put(StreamsConfig.MAX_TASK_IDLE_MS_CONFIG, StreamsConfig.MAX_TASK_IDLE_MS_DISABLED);
        config.put(StreamsConfig.PROBING_REBALANCE_INTERVAL_MS_CONFIG, 60_000);
        config.put(ProducerConfig.BATCH_SIZE_CONFIG, 256 << 10);
        config.put(ProducerConfig.LINGER_MS_CONFIG, 20);
        // A write that meets the end of the last transaction is retried, and the default pause is a whole commit
        // interval.
        config.put(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 5);
        config.put(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 30_000);
        // With static membership, a restarted instance gets its partitions back at once, without a session timeout.
        config.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, instance);
        config.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 15_000);
        config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1000);
        return config;
    }
}
