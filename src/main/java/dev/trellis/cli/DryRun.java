package dev.trellis.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.trellis.engine.event.Result;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.files.run.LocalRun;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.model.Model;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.wire.Json;
import dev.trellis.service.wire.RecordPath;
import dev.trellis.service.wire.Source;
import dev.trellis.service.wire.SourceReader;
import dev.trellis.service.wire.TimeReader;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Shows how the latest records of each source map to events, or why they do not. It writes nothing to Kafka. */
final class DryRun {
    private static final int SAMPLED_OFFSETS = 20;
    private static final int SHOWN = 10;

    private final Cluster cluster;
    private final List<Model> given;
    private final PrintWriter out;
    private boolean faulty;

    DryRun(Cluster cluster, List<Model> given, PrintWriter out) {
        this.cluster = cluster;
        this.given = given;
        this.out = out;
    }

    /** Returns the exit status: 1 if a record would be rejected. */
    int run(List<Source> sources) {
        if (sources.isEmpty()) {
            throw new UserError("--dry-run shows how sources map, but the configuration file lists none");
        }
        for (Source source : sources) {
            List<Model> models = source.models().stream().map(this::model).toList();
            List<RecordPath.Envelope> records = sample(source);
            out.println(source.topic() + ": "
                    + (records.isEmpty() ? "no records yet" : "the latest " + records.size() + " records"));
            SourceReader reader = new SourceReader(source, cluster.registry());
            records.forEach(record -> show(reader, record, models));
        }
        return faulty ? 1 : 0;
    }

    private Model model(String name) {
        return given.stream()
                .filter(model -> model.name().equals(name))
                .findFirst()
                .orElseGet(() -> {
                    try (ModelStore store = ModelStore.open(cluster)) {
                        return store.get(name);
                    }
                });
    }

    private List<RecordPath.Envelope> sample(Source source) {
        List<RecordPath.Envelope> records = new ArrayList<>();
        try (TopicReader topic = new TopicReader(cluster, source.topic())) {
            topic.fromLast(SAMPLED_OFFSETS).readToEnd(record -> records.add(TopicReader.envelope(record)));
        }
        records.sort(Comparator.comparingLong(record -> record.origin().timestamp()));
        return records.subList(Math.max(0, records.size() - SHOWN), records.size());
    }

    private void show(SourceReader reader, RecordPath.Envelope record, List<Model> models) {
        String place = "  partition " + record.origin().partition() + ", offset "
                + record.origin().offset();
        try {
            SourceReader.Match match = reader.match(record);
            if (match == null) {
                out.println(place + ": " + reader.whyLeftOut(record));
                return;
            }
            models.forEach(model -> out.println(place + " -> " + model.name() + ": " + outcome(reader, match, model)));
        } catch (BadEvent bad) {
            out.println(place + ": " + rejected(bad.reason(), bad.getMessage()));
        }
    }

    /** Runs the event through the model's own handler, so that it meets every rule that the service has. */
    private String outcome(SourceReader reader, SourceReader.Match match, Model model) {
        List<Result> results = new ArrayList<>();
        try (LocalRun run = new LocalRun(model, reader.source().topic(), results::add)) {
            Event event = reader.event(match, model.definition().fields());
            run.observe(match.key(), event, 0);
            ObjectNode shown = Json.mapper().createObjectNode().put("key", match.key());
            Optional.of(event)
                    .filter(Event::timed)
                    .ifPresent(timed ->
                            shown.put("time", Instant.ofEpochMilli(timed.time()).toString()));
            Optional.ofNullable(event.id()).ifPresent(id -> shown.put("id", id));
            Optional.ofNullable(event.label()).ifPresent(label -> shown.put("label", label));
            ObjectNode values = shown.putObject("values");
            model.definition()
                    .fields()
                    .forEach(
                            field -> values.putPOJO(field.name(), event.values().get(field.name())));
            return results.stream()
                    .filter(Result.Rejection.class::isInstance)
                    .map(Result.Rejection.class::cast)
                    .findFirst()
                    .map(rejection ->
                            rejected(rejection.reason(), rejection.message() + hint(rejection.reason(), reader)))
                    .orElse(Text.excerpt(shown.toString(), 1000) + doubts(event, model));
        } catch (BadEvent bad) {
            return rejected(bad.reason(), bad.getMessage() + hint(bad.reason(), reader));
        }
    }

    /** Mistakes in a mapping that reject nothing. */
    private static String doubts(Event event, Model model) {
        List<String> absent = Field.names(model.definition().fields()).stream()
                .filter(field -> event.values().columns().indexOf(field) < 0)
                .toList();
        return (absent.isEmpty() || !model.definition().expectsEveryField()
                        ? ""
                        : "; the record has no place for " + Text.list(absent))
                + (TimeReader.looksLikeSeconds(event.time()) ? "; if its time is in seconds, give timeFormat: s" : "");
    }

    private static String hint(Reason reason, SourceReader reader) {
        return reason == Reason.NO_KEY ? "; looked at " + reader.source().key().text() : "";
    }

    private String rejected(Reason reason, String message) {
        faulty = true;
        return "would be rejected (" + reason.word() + "): " + message;
    }
}
