package dev.trellis.service.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.service.cluster.Cluster;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Reads the tallies topic into this process's {@link PublishedShards}, one for each lineage. */
public final class ShardFeed implements AutoCloseable {
    private static final Pattern KEY = Pattern.compile("([^/]+)/(\\d{1,9})/(\\d{1,18})");
    private static final Duration POLL = Duration.ofMillis(200);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final TopicPartition partition;
    private final Map<String, PublishedShards> byLineage = new ConcurrentHashMap<>();

    public ShardFeed(Cluster cluster) {
        consumer = cluster.consumer();
        partition = new TopicPartition(cluster.topics().tallies(), 0);
        consumer.assign(List.of(partition));
    }

    public static byte[] key(String lineage, int partition, long shard) {
        return (lineage + "/" + partition + "/" + shard).getBytes(UTF_8);
    }

    public PublishedShards published(String lineage) {
        return byLineage.computeIfAbsent(lineage, unknown -> new PublishedShards());
    }

    public void readToEnd() {
        long end = requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
        while (consumer.position(partition) < end) {
            follow();
        }
    }

    public void follow() {
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
            Matcher key = KEY.matcher(record.key() == null ? "" : new String(record.key(), UTF_8));
            if (key.matches()) {
                published(key.group(1))
                        .post(Integer.parseInt(key.group(2)), Long.parseLong(key.group(3)), record.value());
            }
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
