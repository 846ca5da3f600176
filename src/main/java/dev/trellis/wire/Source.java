package dev.trellis.wire;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.Limits;
import dev.trellis.event.Text;
import dev.trellis.event.UserError;
import dev.trellis.feature.Symbols;
import dev.trellis.model.Node;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A user's own topic, and how its records become events.
 *
 * @param fields where the fields are that are not at the top of the record under their own name
 * @param where the values that a record must have to count
 * @param schema the Avro schema of values that come without a registry
 */
public record Source(
        String topic,
        List<String> models,
        Place key,
        @Nullable Place time,
        @Nullable Place id,
        @Nullable Place label,
        Map<String, Place> fields,
        Map<Place, Symbols> where,
        TimeReader.Settings times,
        @Nullable Schema schema) {
    private static final int MOST_MODELS = 64;

    /** Reads one entry of {@code sources}. A schema file is looked for beside the configuration file. */
    public static Source read(Node node, Path configFile) {
        node.only(
                "topic",
                "model",
                "models",
                "key",
                "time",
                "timeFormat",
                "timeZone",
                "id",
                "label",
                "fields",
                "where",
                "schema");
        Map<String, Place> fields = new LinkedHashMap<>();
        node.find("fields")
                .ifPresent(map -> map.entries().forEach((name, path) -> fields.put(name, Place.of(path.text(), path))));
        Map<Place, Symbols> where = new LinkedHashMap<>();
        node.find("where")
                .ifPresent(map -> map.entries()
                        .forEach((path, value) ->
                                where.put(Place.of(path, value), new Symbols(value.names(Limits.FIELDS)))));
        return new Source(
                node.get("topic").name(),
                node.find("model").orElseGet(() -> node.get("models")).names(MOST_MODELS),
                requireNonNullElse(place(node, "key"), Place.of("$key", node)),
                place(node, "time"),
                place(node, "id"),
                place(node, "label"),
                fields,
                where,
                times(node),
                node.find("schema").map(file -> schema(file, configFile)).orElse(null));
    }

    private static @Nullable Place place(Node node, String key) {
        return node.find(key).map(path -> Place.of(path.text(), path)).orElse(null);
    }

    private static TimeReader.Settings times(Node node) {
        try {
            TimeReader.Settings settings = new TimeReader.Settings(
                    node.find("timeFormat").map(Node::text).orElse(null),
                    node.find("timeZone").map(zone -> ZoneId.of(zone.text())).orElse(ZoneOffset.UTC),
                    "timeFormat",
                    false);
            var unused = new TimeReader(settings);
            return settings;
        } catch (DateTimeException e) {
            throw node.get("timeZone").fault("is not a time zone such as Europe/Berlin or +02:00");
        } catch (UserError e) {
            throw node.fault(e.getMessage());
        }
    }

    private static Schema schema(Node file, Path configFile) {
        Path path = configFile.resolveSibling(file.text());
        try {
            return new Schema.Parser().parse(Files.readString(path));
        } catch (IOException e) {
            throw file.fault(UserError.of(path, e).getMessage());
        } catch (AvroRuntimeException e) {
            throw file.fault(path + " is not an Avro schema: " + Text.excerpt(String.valueOf(e.getMessage()), 200));
        }
    }
}
