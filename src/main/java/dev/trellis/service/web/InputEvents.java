package dev.trellis.service.web;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.engine.event.Observation;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.model.Model;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.topology.ReroutedRecord;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.Json;
import dev.trellis.service.wire.ValueReader;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events behind a model's results, which carry no readings themselves. They are in the observations topic, or in the
 * topic of rerouted records if they came from a source or were written to another partition than their key's.
 */
final class InputEvents {
    private static final int MOST_EVENTS = 300;
    private static final int LONGEST_TEXT = 200;

    private final TopicSearches searches;
    private final Cluster cluster;
    private final @Nullable String defaultModel;

    InputEvents(TopicSearches searches, Cluster cluster, @Nullable String defaultModel) {
        this.searches = searches;
        this.cluster = cluster;
        this.defaultModel = defaultModel;
    }

    /** The latest events of one key or of all, the newest first. Some of them may have been rejected. */
    Search.Found of(Model model, @Nullable String key) {
        List<Search.Found> both = Stream.of(
                        searches.topic(Channel.OBSERVATIONS), cluster.topics().rerouted())
                .map(topic -> searches.find(
                        new TopicSearches.Question(topic, model.name() + " " + model.version(), key, MOST_EVENTS),
                        sieve(model)))
                .toList();
        // A record that was rerouted is in both topics, and distinct() knows it by its origin.
        List<JsonNode> events = both.stream()
                .flatMap(found -> found.records().stream())
                .flatMap(JsonNode::valueStream)
                .distinct()
                .sorted(Comparator.comparingLong(
                                (JsonNode event) -> event.path("time").asLong())
                        .reversed())
                .limit(MOST_EVENTS)
                .toList();
        return new Search.Found(
                events, Collections.max(both.stream().map(Search.Found::reach).toList()));
    }

    private Search.Sieve sieve(Model model) {
        String name = model.name();
        List<String> fields = Field.names(model.definition().fields());
        ValueReader values = new ValueReader(cluster.registry(), null);
        return (reader, record) -> {
            try {
                ReroutedRecord rerouted =
                        record.topic().equals(cluster.topics().rerouted()) ? ReroutedRecord.read(record.value()) : null;
                InputRecord input = rerouted == null ? InputRecord.of(record) : rerouted.original();
                Observation observation = rerouted != null && rerouted.event() != null
                        ? Observation.of(rerouted.model(), rerouted.event())
                        : values.observation(input.origin().bytes(), input.header(ValueReader.SCHEMA_HEADER));
                return name.equals(observation.model() == null ? defaultModel : observation.model())
                        ? lastRows(observation.events(), input, fields)
                        : null;
            } catch (BadEvent rejected) {
                return null;
            }
        };
    }

    private static ArrayNode lastRows(List<Event> events, InputRecord input, List<String> fields) {
        ArrayNode rows = Json.mapper().createArrayNode();
        for (int row = events.size() - 1; row >= 0 && rows.size() < MOST_EVENTS; row--) {
            Event event = events.get(row);
            if (event.fault() == null) {
                ObjectNode values = rows.addObject()
                        .put("origin", input.origin().atRow(row).id())
                        .put("key", input.readableKey())
                        .put("id", event.id())
                        .put("time", event.timeOr(input.origin().timestamp()))
                        .putObject("values");
                fields.forEach(field -> Optional.ofNullable(event.values().get(field))
                        .ifPresent(cell -> values.put(field, Text.excerpt(Text.of(cell), LONGEST_TEXT))));
            }
        }
        return rows;
    }
}
