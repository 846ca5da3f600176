package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.client.TopicReader.Span;
import dev.trellis.service.wire.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a topic's newest records of some kind, from its end backwards. It works for a moment at a time, and
 * remembers what it has read, so that repeated requests reach further back and read nothing twice.
 */
final class Search {
    private static final long MOMENT_NANOS = Duration.ofMillis(400).toNanos();
    private static final long DEEPEST = 1_000_000;
    private static final int MOST_GAPS = 64;
    private static final int MOST_BYTES = 2 << 20;
    private static final int FIRST_STRIDE = 128;
    private static final int LONGEST_STRIDE = 32_768;

    /** How far a search has come. The last of these that applies is the one to report for several searches. */
    enum Reach {
        /** Everything that the topic holds has been found. */
        ALL,
        /** As much has been found as is kept, and there may be older records. */
        ENOUGH,
        /** Some records lie too far back to be read. */
        LIMIT,
        /** Another request will read further. */
        SEARCHING;

        @JsonValue
        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Records, the newest first. */
    record Found(List<JsonNode> records, Reach reach) {}

    /** Turns a record into what is kept of it, or into null if it is not wanted. */
    interface Sieve {
        @Nullable
        JsonNode keep(TopicReader reader, ConsumerRecord<byte[], byte[]> record);
    }

    /** It is kept as bytes, because their size is known and a tree's is not. */
    private record Hit(long timestamp, int partition, long offset, byte[] json) {}

    private final @Nullable String key;
    private final int most;
    private final Sieve sieve;
    private final Map<TopicPartition, Long> ends = new HashMap<>();

    /** What has not been read of each partition, the oldest first. */
    private final Map<TopicPartition, ArrayDeque<Span>> gaps = new HashMap<>();

    private final TreeSet<Hit> hits = new TreeSet<>(Comparator.comparingLong(Hit::timestamp)
            .thenComparingInt(Hit::partition)
            .thenComparingLong(Hit::offset));
    private long bytes;
    private int stride = FIRST_STRIDE;
    private boolean full;
    private boolean skipped;

    /** With a key, only that key's records are offered to the sieve. */
    Search(@Nullable String key, int most, Sieve sieve) {
        this.key = key;
        this.most = most;
        this.sieve = sieve;
    }

    Found advance(TopicReader reader) {
        reader.spans(key).forEach(this::extend);
        long start = System.nanoTime();
        BooleanSupplier late = () -> System.nanoTime() - start > MOMENT_NANOS;
        stride = full ? FIRST_STRIDE : stride;
        while (hasGaps() && !late.getAsBoolean()) {
            step(reader, late);
        }
        return new Found(
                hits.descendingSet().stream().map(hit -> parse(hit.json)).toList(),
                hasGaps() ? Reach.SEARCHING : full ? Reach.ENOUGH : skipped ? Reach.LIMIT : Reach.ALL);
    }

    private boolean hasGaps() {
        return gaps.values().stream().anyMatch(unread -> !unread.isEmpty());
    }

    /** Notes what has been written since the last time, and gives up what now lies too far back. */
    private void extend(TopicPartition partition, Span held) {
        ArrayDeque<Span> unread = gaps.computeIfAbsent(partition, unknown -> new ArrayDeque<>());
        long known = ends.getOrDefault(partition, 0L);
        ends.put(partition, Math.max(known, held.to()));
        if (held.to() > known) {
            unread.addLast(new Span(known, held.to()));
        }
        long floor = Math.max(held.from(), held.to() - DEEPEST);
        while (!unread.isEmpty() && (unread.getFirst().from() < floor || unread.size() > MOST_GAPS)) {
            Span oldest = unread.removeFirst();
            skipped |= floor > held.from() || unread.size() >= MOST_GAPS;
            if (oldest.to() > floor && unread.size() < MOST_GAPS) {
                unread.addFirst(new Span(floor, oldest.to()));
            }
        }
    }

    /** Reads the newest unread stretch of each partition. The stretches grow for as long as there is time for them. */
    private void step(TopicReader reader, BooleanSupplier late) {
        Map<TopicPartition, Span> next = new HashMap<>();
        gaps.forEach((partition, unread) -> Optional.ofNullable(unread.peekLast())
                .ifPresent(gap -> next.put(partition, new Span(Math.max(gap.from(), gap.to() - stride), gap.to()))));
        Map<Integer, Long> earliest = new HashMap<>();
        byte[] wanted = key == null ? null : key.getBytes(UTF_8);
        Map<TopicPartition, Span> left = reader.readSpans(next, late, record -> {
            earliest.putIfAbsent(record.partition(), record.timestamp());
            if (!isTooOld(record.timestamp()) && (wanted == null || Arrays.equals(wanted, record.key()))) {
                offer(record, sieve.keep(reader, record));
            }
        });
        next.forEach((partition, read) -> markRead(
                requireNonNull(gaps.get(partition)), read, left.get(partition), earliest.get(partition.partition())));
        stride = left.isEmpty() ? Math.min(LONGEST_STRIDE, 4 * stride) : Math.max(FIRST_STRIDE, stride / 2);
    }

    private void markRead(ArrayDeque<Span> unread, Span read, @Nullable Span left, @Nullable Long earliest) {
        Span gap = unread.removeLast();
        if (earliest != null && full && earliest <= hits.first().timestamp) {
            // What lies before it is older still, and would not be kept.
            unread.clear();
        } else if (gap.from() < read.from()) {
            unread.addLast(new Span(gap.from(), read.from()));
        }
        if (left != null) {
            unread.addLast(left);
        }
    }

    private boolean isTooOld(long timestamp) {
        return full && timestamp < hits.first().timestamp;
    }

    private void offer(ConsumerRecord<byte[], byte[]> record, @Nullable JsonNode kept) {
        if (kept == null) {
            return;
        }
        Hit hit = new Hit(
                record.timestamp(),
                record.partition(),
                record.offset(),
                kept.toString().getBytes(UTF_8));
        bytes += hits.add(hit) ? hit.json.length : 0;
        while (hits.size() > most || (bytes > MOST_BYTES && hits.size() > 1)) {
            bytes -= requireNonNull(hits.pollFirst()).json.length;
            full = true;
        }
    }

    private static JsonNode parse(byte[] json) {
        try {
            return Json.mapper().readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
