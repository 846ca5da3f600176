package dev.trellis.service;

import dev.trellis.service.cluster.Cluster;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * How far the whole service has got, by its committed offsets: its lag, and a moment before which all input has been
 * handled. Deadlines go by that moment, so no backlog, in whatever partition or topic, can make one fire early.
 */
final class InputWatermark implements AutoCloseable {
    private final Cluster cluster;
    private final Admin admin;

    private final KafkaConsumer<byte[], byte[]> probe;

    /** The offset of the next record that is still to be handled, as far as is known. */
    private final Map<TopicPartition, Long> reached = new HashMap<>();

    private final Map<TopicPartition, Long> probed = new HashMap<>();
    private List<TopicPartition> partitions = List.of();

    // The next watermark. The inputs must first reach their end offsets as of that moment, and then the rerouted topic
    // its own.
    private long moment;
    private Map<TopicPartition, Long> goal = Map.of();
    private boolean rerouting;

    private volatile long drainedUntil;
    private volatile long contact = System.currentTimeMillis();
    private volatile Map<String, Long> lag = Map.of();
    private volatile Map<TopicPartition, Position> positions = Map.of();
    private volatile List<TopicPartition> inputs = List.of();

    /**
     * How far one partition has been handled.
     *
     * @param waiting whether a record is known to be at the offset
     */
    record Position(long offset, boolean waiting) {}

    InputWatermark(Cluster cluster, Admin admin) {
        this.cluster = cluster;
        this.admin = admin;

        probe = cluster.consumer();
    }

    /** Sets the partitions to watch, which must be all that the service reads. */
    void follow(List<TopicPartition> all) {
        inputs = all;
    }

    Map<TopicPartition, Position> positions() {
        return positions;
    }

    long drainedUntil() {
        return drainedUntil;
    }

    /** The time since the brokers last answered. */
    Duration silence() {
        return Duration.ofMillis(System.currentTimeMillis() - contact);
    }

    /** The offsets of a topic that are not yet handled and committed. */
    long lag(String topic) {
        return lag.getOrDefault(topic, 0L);
    }

    /** Fetches committed and end offsets, and advances the watermark if they allow it. */
    void update() {
        if (!partitions.equals(inputs)) {
            partitions = inputs;
            moment = 0;
        }
        if (partitions.isEmpty()) {
            return;
        }
        Map<TopicPartition, Long> before = Map.copyOf(reached);
        cluster.committed(admin).forEach((partition, offset) -> reached.merge(partition, offset, Math::max));
        long now = System.currentTimeMillis();
        Map<TopicPartition, Long> ends = cluster.ends(admin, partitions);
        ends.forEach((partition, end) -> {
            if (reached(partition) < end && reached(partition) == before.getOrDefault(partition, 0L)) {
                probe(partition);
            }
        });
        lag = ends.entrySet().stream()
                .collect(Collectors.groupingBy(
                        end -> end.getKey().topic(),
                        Collectors.summingLong(end -> Math.max(0, end.getValue() - reached(end.getKey())))));
        positions = partitions.stream()
                .collect(Collectors.toMap(
                        partition -> partition,
                        partition -> new Position(reached(partition), isRecordWaiting(partition))));
        contact = now;
        advance(now, ends);
    }

    private long reached(TopicPartition partition) {
        return reached.getOrDefault(partition, 0L);
    }

    private boolean isRecordWaiting(TopicPartition partition) {
        return probed.getOrDefault(partition, -1L) == reached(partition);
    }

    /** Nobody commits past a tail of transaction markers, aborted or expired records, so this looks for a real one. */
    private void probe(TopicPartition partition) {
        if (isRecordWaiting(partition)) {
            return;
        }
        probe.assign(List.of(partition));
        probe.seek(partition, reached(partition));
        List<ConsumerRecord<byte[], byte[]>> found =
                probe.poll(Duration.ofMillis(50)).records(partition);
        reached.put(
                partition,
                Math.max(
                        reached(partition),
                        found.isEmpty()
                                ? probe.position(partition)
                                : found.get(0).offset()));
        if (!found.isEmpty()) {
            probed.put(partition, reached(partition));
        }
    }

    /** The ends were read after the committed offsets, so they cover all that those commits rerouted. */
    private void advance(long now, Map<TopicPartition, Long> ends) {
        if (moment == 0) {
            begin(now, ends);
        }
        if (!rerouting && passed()) {
            rerouting = true;
            goal = only(ends, true);
        }
        if (rerouting && passed()) {
            drainedUntil = moment;
            moment = 0;
        }
    }

    private void begin(long now, Map<TopicPartition, Long> ends) {
        moment = now;
        goal = only(ends, false);
        rerouting = false;
    }

    private Map<TopicPartition, Long> only(Map<TopicPartition, Long> ends, boolean rerouted) {
        return ends.entrySet().stream()
                .filter(end -> end.getKey().topic().equals(cluster.topics().rerouted()) == rerouted)
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private boolean passed() {
        return goal.entrySet().stream().allMatch(end -> reached(end.getKey()) >= end.getValue());
    }

    @Override
    public void close() {
        probe.close();
    }
}
