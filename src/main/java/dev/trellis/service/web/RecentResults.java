package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.wire.Channel;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The latest results, read from the output topics. So they cover every instance, and outlast restarts. */
final class RecentResults {
    private static final int SHOWN = 20;
    private static final int KEY_POINTS = 300;

    private final TopicSearches searches;
    private final InputEvents inputs;

    RecentResults(TopicSearches searches, InputEvents inputs) {
        this.searches = searches;
        this.inputs = inputs;
    }

    /** A model's latest results, by what they are. */
    Map<String, Search.Found> of(Model model) {
        Definition definition = model.definition();
        if (definition instanceof HmmDefinition) {
            return Map.of(
                    "anomalies",
                    anomalies(model),
                    "changes",
                    latest(Channel.CHANGES, model, null, SHOWN),
                    "beliefs",
                    latest(Channel.BELIEFS, model, null, SHOWN));
        } else if (definition instanceof ClassifierDefinition) {
            return Map.of("classifications", latest(Channel.CLASSIFICATIONS, model, null, SHOWN));
        } else if (definition instanceof NetworkDefinition) {
            return Map.of(
                    "inferences", latest(Channel.INFERENCES, model, null, SHOWN), "readings", inputs.of(model, null));
        }
        return Map.of("inferences", latest(Channel.INFERENCES, model, null, 1));
    }

    /** One key's latest results, and the events behind them. */
    Map<String, Search.Found> history(Model model, String key) {
        return Map.of(
                "beliefs", latest(Channel.BELIEFS, model, key, KEY_POINTS),
                "decoded", latest(Channel.DECODED, model, key, KEY_POINTS),
                "alerts", latest(Channel.ALERTS, model, key, SHOWN),
                "readings", inputs.of(model, key));
    }

    /** Apart from the other alerts, so that a fleet that falls silent hides no anomaly. */
    private Search.Found anomalies(Model model) {
        String name = model.name();
        return searches.find(
                new TopicSearches.Question(searches.topic(Channel.ALERTS), "anomalies of " + name, null, SHOWN),
                (reader, record) -> {
                    JsonNode alert = ifOf(name, reader, record);
                    return alert != null && alert.path("kind").asText().equals("anomaly") ? alert : null;
                });
    }

    private Search.Found latest(Channel channel, Model model, @Nullable String key, int most) {
        String name = model.name();
        return searches.find(
                new TopicSearches.Question(searches.topic(channel), name, key, most),
                (reader, record) -> ifOf(name, reader, record));
    }

    /** Every format spells the model's name out, so most other models' records need not be decoded. */
    private static @Nullable JsonNode ifOf(String model, TopicReader reader, ConsumerRecord<byte[], byte[]> record) {
        if (record.value() == null || !new String(record.value(), UTF_8).contains(model)) {
            return null;
        }
        return reader.json(record) instanceof ObjectNode json
                        && json.path("model").asText().equals(model)
                ? json.put("place", record.partition() + "-" + record.offset())
                : null;
    }
}
