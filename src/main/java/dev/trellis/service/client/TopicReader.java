package dev.trellis.service.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.event.BadEvent;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.ModelRecords;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.Json;
import dev.trellis.service.wire.RecordPath;
import dev.trellis.service.wire.ValueReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Reads a topic's committed records, for one thread. */
public final class TopicReader implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration STALL = Duration.ofMinutes(1);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final List<TopicPartition> partitions;
    private final ValueReader values;

    /** A reader at the start of the topic. */
    public TopicReader(Cluster cluster, String topic) {
        partitions = cluster.partitions(topic);
        values = new ValueReader(cluster.registry(), null);
        consumer = cluster.consumer();
        consumer.assign(partitions);
    }

    /** Seeks to this many offsets before each partition's end. */
    public TopicReader fromLast(long offsets) {
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(partitions);
        consumer.endOffsets(partitions)
                .forEach((partition, end) ->
                        consumer.seek(partition, Math.max(starts.getOrDefault(partition, 0L), end - offsets)));
        return this;
    }

    /** The offsets from one up to, but without, another. */
    public record Span(long from, long to) {}

    /** What the topic holds now: in the partition that a key's records are in, or without a key in all. */
    public Map<TopicPartition, Span> spans(@Nullable String key) {
        List<TopicPartition> asked =
                key == null ? partitions : List.of(partitions.get(Topics.home(key.getBytes(UTF_8), partitions.size())));
        Map<TopicPartition, Long> starts = consumer.beginningOffsets(asked);
        Map<TopicPartition, Span> spans = new HashMap<>();
        consumer.endOffsets(asked)
                .forEach((partition, end) -> spans.put(partition, new Span(starts.getOrDefault(partition, 0L), end)));
        return spans;
    }

    /** Reads these spans, or as much of them as there is time for, and returns what is left of them. */
    public Map<TopicPartition, Span> readSpans(
            Map<TopicPartition, Span> spans, BooleanSupplier late, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<TopicPartition, Span> left = new HashMap<>(spans);
        consumer.pause(partitions);
        consumer.resume(spans.keySet());
        spans.forEach((partition, span) -> consumer.seek(partition, span.from));
        do {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            for (TopicPartition partition : List.copyOf(left.keySet())) {
                long end = requireNonNull(left.remove(partition)).to;
                records.records(partition).stream()
                        .filter(record -> record.offset() < end)
                        .forEach(action);
                long position = consumer.position(partition);
                if (position < end) {
                    left.put(partition, new Span(position, end));
                } else {
                    consumer.pause(List.of(partition));
                }
            }
        } while (!left.isEmpty() && !late.getAsBoolean());
        return left;
    }

    private TopicReader only(TopicPartition home) {
        consumer.resume(partitions);
        consumer.pause(
                partitions.stream().filter(partition -> !partition.equals(home)).toList());
        return this;
    }

    /** Reads the records up to the present end, in an order that is the same every time. */
    void readPartitionByPartition(Consumer<ConsumerRecord<byte[], byte[]>> action) {
        partitions.forEach(partition -> only(partition).readToEnd(action));
    }

    /** Reads the records up to the present end, and merges the partitions by timestamp. Each keeps its own order. */
    void readMerged(Consumer<ConsumerRecord<byte[], byte[]>> action) {
        PriorityQueue<Unread> heads = new PriorityQueue<>(Comparator.comparingLong(
                        (Unread unread) -> unread.fetched.element().timestamp())
                .thenComparingInt(unread -> unread.partition.partition()));
        consumer.endOffsets(partitions).entrySet().stream()
                .map(end -> new Unread(end.getKey(), end.getValue(), new ArrayDeque<>()))
                .filter(this::fetch)
                .forEach(heads::add);
        for (Unread next = heads.poll(); next != null; next = heads.poll()) {
            action.accept(next.fetched.remove());
            if (fetch(next)) {
                heads.add(next);
            }
        }
    }

    private record Unread(TopicPartition partition, long end, Queue<ConsumerRecord<byte[], byte[]>> fetched) {}

    /** Fetches more of a partition if none of it is at hand, and returns false at its end. */
    private boolean fetch(Unread unread) {
        if (unread.fetched.isEmpty()) {
            only(unread.partition)
                    .read(Map.of(unread.partition, unread.end), () -> !unread.fetched.isEmpty(), unread.fetched::add);
        }
        return !unread.fetched.isEmpty();
    }

    /** Reads the records up to the present end. */
    public void readToEnd(Consumer<ConsumerRecord<byte[], byte[]>> action) {
        Map<TopicPartition, Long> ends = new HashMap<>(consumer.endOffsets(partitions));
        ends.keySet().removeAll(consumer.paused());
        read(ends, () -> false, action);
    }

    private void read(
            Map<TopicPartition, Long> ends, BooleanSupplier enough, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        long heard = System.nanoTime();
        while (!enough.getAsBoolean()
                && ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
            ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
            for (TopicPartition partition : records.partitions()) {
                long end = ends.getOrDefault(partition, 0L);
                records.records(partition).stream()
                        .filter(record -> record.offset() < end)
                        .forEach(action);
            }
            heard = records.nextOffsets().isEmpty() ? heard : System.nanoTime();
            if (System.nanoTime() - heard > STALL.toNanos()) {
                throw new TimeoutException("the topic's end was not reached");
            }
        }
    }

    /** Polls once, and passes each record to the action. */
    public void poll(Consumer<ConsumerRecord<byte[], byte[]>> action) {
        consumer.poll(POLL).forEach(action);
    }

    public static RecordPath.Envelope envelope(ConsumerRecord<byte[], byte[]> record) {
        return InputRecord.of(record);
    }

    /** A record's value as plain JSON. One that cannot be read gives its place and the cause instead. */
    public JsonNode json(ConsumerRecord<byte[], byte[]> record) {
        Object stored = record.topic().endsWith(".models") ? ModelRecords.read(record.key(), record.value()) : null;
        if (stored != null) {
            return Json.mapper()
                    .valueToTree(
                            stored instanceof ModelRecords.Part part
                                    ? Map.of("key", part.key(), "bytes", part.json().length)
                                    : stored);
        }
        InputRecord incoming = InputRecord.of(record);
        try {
            return values.tree(record.value(), incoming.header(ValueReader.SCHEMA_HEADER));
        } catch (BadEvent bad) {
            return Json.mapper()
                    .createObjectNode()
                    .put("key", incoming.readableKey())
                    .put("partition", record.partition())
                    .put("offset", record.offset())
                    .put("unreadable", bad.getMessage());
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
