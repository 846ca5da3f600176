package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.internal.text.Text;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The latest results, read from the ends of the output topics when someone asks. So they cover every instance, outlast
 * restarts, and cost nothing while nobody looks.
 */
final class RecentResults implements AutoCloseable {
    private static final long FRESH_NANOS = Duration.ofSeconds(1).toNanos();
    private static final int SHOWN = 10;
    private static final int KEY_OFFSETS = 20_000;
    private static final int KEY_POINTS = 400;
    private static final int EXCERPT = 200;

    /** How far back each partition is read. Records that may be a megabyte each get few. */
    private static final Map<Channel, Integer> OFFSETS =
            Map.of(Channel.BELIEFS, 2000, Channel.CHANGES, 500, Channel.INFERENCES, 20, Channel.REJECTED, 20);

    private final Cluster cluster;
    private final Map<String, TopicReader> readers = new HashMap<>();
    private final Map<Channel, Tail> tails = new EnumMap<>(Channel.class);
    private final Map<String, JsonNode> inferences = new HashMap<>();

    /** Records, the newest first. */
    private record Tail(long readAt, List<JsonNode> records) {}

    RecentResults(Cluster cluster) {
        this.cluster = cluster;
    }

    private TopicReader reader(Channel channel, String use) {
        return readers.computeIfAbsent(
                channel + use,
                unknown -> new TopicReader(cluster, cluster.topics().of(channel)));
    }

    private Stream<JsonNode> tail(Channel channel) {
        Tail tail = tails.get(channel);
        if (tail == null || System.nanoTime() - tail.readAt > FRESH_NANOS) {
            List<JsonNode> records = new ArrayList<>();
            TopicReader reader = reader(channel, "tail");
            reader.fromLast(OFFSETS.getOrDefault(channel, 0)).readToEnd(record -> {
                if (reader.json(record) instanceof ObjectNode json) {
                    records.add(trimmed(json).put("at", record.timestamp()));
                }
            });
            Collections.reverse(records);
            records.sort(Comparator.comparingLong(record -> -record.path("at").asLong()));
            tail = new Tail(System.nanoTime(), records);
            tails.put(channel, tail);
        }
        return tail.records.stream();
    }

    /** With the start of a rejection's original bytes as text, in place of all of them. */
    private static ObjectNode trimmed(ObjectNode json) {
        String encoded = json.path("original").asText("");
        try {
            byte[] start = Base64.getDecoder().decode(encoded.substring(0, Math.min(encoded.length(), 4 * EXCERPT)));
            return encoded.isEmpty() ? json : json.put("original", Text.excerpt(new String(start, UTF_8), EXCERPT));
        } catch (IllegalArgumentException e) {
            return json.put("original", "");
        }
    }

    private Stream<JsonNode> tail(Channel channel, String model) {
        return tail(channel).filter(record -> record.path("model").asText().equals(model));
    }

    synchronized List<JsonNode> rejections() {
        return tail(Channel.REJECTED).limit(SHOWN).toList();
    }

    synchronized List<JsonNode> changes(String model) {
        return tail(Channel.CHANGES, model).limit(SHOWN).toList();
    }

    /** The most surprising recent belief of each of the keys that have the highest. */
    synchronized List<JsonNode> surprising(String model) {
        Set<String> keys = new HashSet<>();
        return tail(Channel.BELIEFS, model)
                .sorted(Comparator.comparingDouble(
                        belief -> -belief.path("surprise").asDouble()
                                / belief.path("count").asInt(1)))
                .filter(belief -> keys.add(belief.path("key").asText()))
                .limit(SHOWN)
                .toList();
    }

    /** The latest inference. A slow model's is remembered while a busy one's fill the topic. */
    synchronized @Nullable JsonNode inference(String model) {
        tail(Channel.INFERENCES, model).findFirst().ifPresent(latest -> inferences.put(model, latest));
        return inferences.get(model);
    }

    /** One key's latest records, the oldest first. */
    synchronized List<JsonNode> of(Channel channel, String model, String key) {
        byte[] wanted = key.getBytes(UTF_8);
        ArrayDeque<ConsumerRecord<byte[], byte[]>> records = new ArrayDeque<>();
        TopicReader reader = reader(channel, "key");
        reader.onlyHomeOf(key).fromLast(KEY_OFFSETS).readToEnd(record -> {
            if (Arrays.equals(record.key(), wanted) && records.add(record) && records.size() > KEY_POINTS) {
                records.remove();
            }
        });
        return records.stream()
                .map(reader::json)
                .filter(record -> record.path("model").asText().equals(model))
                .toList();
    }

    @Override
    public synchronized void close() {
        readers.values().forEach(TopicReader::close);
        readers.clear();
    }
}
