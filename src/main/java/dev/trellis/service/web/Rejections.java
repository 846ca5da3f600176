package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.text.Text;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.ValueReader;
import java.util.Base64;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The latest rejections, grouped by cause and counted. */
final class Rejections {
    private static final int COUNTED = 5000;
    private static final int MOST_CAUSES = 50;
    private static final int EXCERPT = 400;

    /** How much of an original's Base64 is kept. It is a multiple of four, so that it can be decoded. */
    private static final int KEPT = 600;

    /** The parts of a message that differ between records with one cause. A field's name is not among them. */
    private static final Pattern PARTICULARS =
            Pattern.compile("(field \"[^\"]*\")|\"[^\"]*\"|'[^']*'|(?<!\\w)\\d[\\d.,:TZ-]*");

    private final TopicSearches searches;
    private final Cluster cluster;

    /** One cause, with the latest of its rejections. */
    record Cause(String id, int count, JsonNode latest) {}

    /**
     * The causes, the most frequent first.
     *
     * @param counted how many rejections were looked at
     * @param omitted how many rarer causes are left out
     */
    record Summary(List<Cause> causes, int counted, int omitted, Search.Reach reach) {}

    Rejections(TopicSearches searches, Cluster cluster) {
        this.searches = searches;
        this.cluster = cluster;
    }

    Summary summary() {
        Search.Found found = searches.find(
                new TopicSearches.Question(searches.topic(Channel.REJECTED), "", null, COUNTED), Rejections::trimmed);
        Map<String, List<JsonNode>> groups = found.records().stream()
                .collect(Collectors.groupingBy(Rejections::cause, LinkedHashMap::new, Collectors.toList()));
        List<Cause> causes = groups.entrySet().stream()
                .sorted(Comparator.comparingInt(group -> -group.getValue().size()))
                .limit(MOST_CAUSES)
                .map(group -> new Cause(group.getKey(), group.getValue().size(), readable((ObjectNode)
                        group.getValue().get(0))))
                .toList();
        return new Summary(causes, found.records().size(), groups.size() - causes.size(), found.reach());
    }

    private static @Nullable JsonNode trimmed(TopicReader reader, ConsumerRecord<byte[], byte[]> record) {
        if (!(reader.json(record) instanceof ObjectNode json) || !json.has("reason")) {
            return null;
        }
        String encoded = json.path("original").asText("");
        return json.put("at", record.timestamp())
                .put("truncated", json.path("truncated").asBoolean() || encoded.length() > KEPT)
                .put("original", encoded.substring(0, Math.min(encoded.length(), KEPT)));
    }

    /** Each misspelt model is a cause of its own, and each bad value is not. */
    private static String cause(JsonNode rejection) {
        String reason = rejection.path("reason").asText();
        String message = rejection.path("message").asText();
        return String.join(
                " ",
                reason,
                rejection.path("topic").asText(),
                rejection.path("model").asText(""),
                reason.equals(Reason.UNKNOWN_MODEL.word())
                        ? message
                        : PARTICULARS.matcher(message).replaceAll("$1_"));
    }

    private JsonNode readable(ObjectNode rejection) {
        try {
            byte[] original =
                    Base64.getDecoder().decode(rejection.path("original").asText());
            return rejection.put("original", Text.excerpt(text(original), EXCERPT));
        } catch (IllegalArgumentException e) {
            return rejection.put("original", "");
        }
    }

    /** Text as it is, Avro as JSON, and other bytes in hexadecimal. The last character may have been cut in two. */
    private String text(byte[] original) {
        String text = new String(original, UTF_8);
        if (text.chars()
                .limit(Math.max(0, text.length() - 1))
                .noneMatch(letter -> letter == 0xFFFD || (letter < ' ' && !Character.isWhitespace(letter)))) {
            return text;
        }
        try {
            return new ValueReader(cluster.registry(), null)
                    .tree(original, null)
                    .toString();
        } catch (BadEvent bad) {
            return "bytes " + HexFormat.ofDelimiter(" ").formatHex(original);
        }
    }
}
