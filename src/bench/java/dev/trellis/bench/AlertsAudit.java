package dev.trellis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.engine.event.Result;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The part of the {@link Audit} that reads the alerts and the table of states. When a key goes silent depends on the
 * faults, so silence is checked for its order and against the table, and not against the oracle.
 */
final class AlertsAudit {
    private static final String WATCHED = WatchedKeys.MODEL.name() + "/";

    private final Cluster cluster;
    private final Traffic traffic;
    private final ObjLongConsumer<String> faults;

    // Each key's records in order, under its name in the table: the model, a slash and the key.
    private final Map<String, List<Alert>> alerts;
    private final Map<String, List<Announcement>> changes;
    private final Map<String, List<Row>> rows;

    private record Alert(String sequence, String kind, Finding finding) {}

    /** What an alert says, apart from the names that differ from run to run. */
    private record Finding(String key, long index, long time, String state, double score, List<String> fields) {}

    private record Announcement(String sequence, String state, long since) {}

    private record Row(Announcement announced, boolean silent) {
        static final Row TOMBSTONE = new Row(null, false);
    }

    AlertsAudit(Cluster cluster, Traffic traffic, ObjLongConsumer<String> faults) {
        this.cluster = cluster;
        this.traffic = traffic;
        this.faults = faults;
        alerts = read(Channel.ALERTS, AlertsAudit::alert);
        changes = read(Channel.CHANGES, change -> announcement(change, "time"));
        rows = read(Channel.STATES, AlertsAudit::row);
    }

    void run() {
        anomalies();
        alerts.keySet().forEach(this::alternation);
        Map<String, Integer> ends = expectedEnds();
        faults.accept(
                "states of unknown keys",
                rows.size() - ends.keySet().stream().filter(rows::containsKey).count());
        ends.forEach((name, count) -> {
            List<Row> own = rows.getOrDefault(name, List.of());
            faults.accept(
                    "states repeated", own.size() - withoutRepeats(own.stream()).size());
            followsChanges(name, own);
            followsSilence(name, own);
            ending(name, own, count);
        });
        report();
    }

    private void anomalies() {
        Set<Finding> expected =
                traffic.watched.anomalies.stream().map(AlertsAudit::finding).collect(Collectors.toSet());
        List<Finding> all = ofKind("anomaly").map(Alert::finding).toList();
        Set<Finding> seen = new HashSet<>(all);
        faults.accept("anomalies repeated", all.size() - seen.size());
        faults.accept(
                "anomalies lost",
                expected.stream().filter(one -> !seen.contains(one)).count());
        seen.removeIf(one -> !one.key.startsWith(WATCHED) || expected.contains(one));
        faults.accept("anomalies wrong", seen.size());
    }

    /** In each sequence, a key goes silent first, and resumes at its very next event. */
    private void alternation(String name) {
        Alert silent = null;
        for (Alert alert : silences(name)) {
            boolean wasSilent = silent != null && silent.sequence.equals(alert.sequence);
            boolean resumes = alert.kind.equals("resumed");
            require(
                    "silent and resumed out of turn",
                    resumes ? wasSilent && alert.finding.index == silent.finding.index + 1 : !wasSilent);
            silent = resumes ? null : alert;
        }
    }

    private void followsChanges(String name, List<Row> own) {
        Stream<Announcement> announced =
                own.stream().map(Row::announced).filter(one -> one != null && one.state != null);
        require("states unlike the changes", withoutRepeats(announced).equals(changes.getOrDefault(name, List.of())));
    }

    private void followsSilence(String name, List<Row> own) {
        List<String> turns = new ArrayList<>();
        Row before = Row.TOMBSTONE;
        for (Row row : own) {
            if (row.announced != null && row.silent != before.silent) {
                turns.add(row.silent ? "silent" : "resumed");
            }
            before = row;
        }
        require(
                "states unlike the alerts",
                turns.equals(silences(name).stream().map(Alert::kind).toList()));
    }

    private void ending(String name, List<Row> own, int ends) {
        long tombstones = own.stream().filter(Row.TOMBSTONE::equals).count();
        faults.accept("tombstones lost", ends - tombstones);
        faults.accept("tombstones repeated", tombstones - ends);
        Row last = own.isEmpty() ? Row.TOMBSTONE : own.get(own.size() - 1);
        if (name.startsWith(WATCHED) && traffic.watched.open.contains(name.substring(WATCHED.length()))) {
            require("quiet keys not silent", last.silent);
        } else {
            require("ended keys left in the table", last.equals(Row.TOMBSTONE));
        }
    }

    /** How many sequences of each key were ended. */
    private Map<String, Integer> expectedEnds() {
        Map<String, Integer> ends = new HashMap<>();
        IntStream.range(0, Traffic.KEYS)
                .filter(key -> !traffic.paths.get(key).isEmpty())
                .forEach(key -> ends.put(traffic.hmm.name() + "/k" + key, 1));
        traffic.watched.open.forEach(key -> ends.put(WATCHED + key, 0));
        traffic.watched.ends.forEach((key, count) -> ends.put(WATCHED + key, count));
        return ends;
    }

    /** A run without some kind of alert has not tested it. */
    private void report() {
        Stream.of("silent", "resumed")
                .forEach(kind ->
                        require("no key was " + kind, ofKind(kind).findAny().isPresent()));
        require("no anomaly was due", !traffic.watched.anomalies.isEmpty());
        System.out.printf(
                Locale.ROOT,
                "Alerts: %d anomalies (%d known to the oracle), %d silent, %d resumed. States: %d records, %d tombstones%n",
                ofKind("anomaly").count(),
                traffic.watched.anomalies.size(),
                ofKind("silent").count(),
                ofKind("resumed").count(),
                all(rows).count(),
                all(rows).filter(Row.TOMBSTONE::equals).count());
    }

    private void require(String fault, boolean holds) {
        faults.accept(fault, holds ? 0 : 1);
    }

    private Stream<Alert> ofKind(String kind) {
        return all(alerts).filter(alert -> alert.kind.equals(kind));
    }

    private List<Alert> silences(String name) {
        return alerts.getOrDefault(name, List.of()).stream()
                .filter(alert -> !alert.kind.equals("anomaly"))
                .toList();
    }

    private static <T> Stream<T> all(Map<String, List<T>> byKey) {
        return byKey.values().stream().flatMap(List::stream);
    }

    private static <T> List<T> withoutRepeats(Stream<T> values) {
        List<T> kept = new ArrayList<>();
        values.forEachOrdered(value -> {
            if (kept.isEmpty() || !Objects.equals(kept.get(kept.size() - 1), value)) {
                kept.add(value);
            }
        });
        return kept;
    }

    private <T> Map<String, List<T>> read(Channel channel, Function<JsonNode, T> parser) {
        Map<String, List<T>> byKey = new HashMap<>();
        try (TopicReader reader = new TopicReader(cluster, cluster.topics().of(channel))) {
            reader.readToEnd(record -> {
                JsonNode value = record.value() == null ? null : reader.json(record);
                String name = channel == Channel.STATES ? new String(record.key(), UTF_8) : name(value);
                byKey.computeIfAbsent(name, unknown -> new ArrayList<>()).add(parser.apply(value));
            });
        }
        return byKey;
    }

    private static String name(JsonNode result) {
        return result.path("model").asText() + "/" + result.path("key").asText();
    }

    private static Alert alert(JsonNode alert) {
        List<String> fields = new ArrayList<>();
        alert.path("fields").forEach(field -> fields.add(field.asText()));
        return new Alert(
                alert.path("sequence").asText(),
                alert.path("kind").asText(),
                new Finding(
                        name(alert),
                        alert.path("index").asLong(),
                        alert.path("time").asLong(),
                        alert.path("state").asText(),
                        alert.path("score").asDouble(),
                        fields));
    }

    private static Finding finding(Result.Alert alert) {
        return new Finding(
                WATCHED + alert.key(), alert.index(), alert.time(), alert.state(), alert.score(), alert.fields());
    }

    private static Announcement announcement(JsonNode result, String timeField) {
        return new Announcement(
                result.path("sequence").asText(),
                result.path("state").textValue(),
                result.path(timeField).asLong());
    }

    private static Row row(JsonNode status) {
        return status == null
                ? Row.TOMBSTONE
                : new Row(announcement(status, "since"), status.path("silent").asBoolean());
    }
}
