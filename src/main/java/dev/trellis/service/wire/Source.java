package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A user's own topic, and how its records become events.
 *
 * @param fields where the fields are that are not at the top of the record under their own name
 * @param where the values that a record must have to count
 * @param schema the Avro schema of values that come without a registry
 * @param definition the source as JSON, with its schema in place of the schema's file
 */
public record Source(
        String topic,
        List<String> models,
        RecordPath key,
        KeyReader.@Nullable KeyFormat keyFormat,
        @Nullable RecordPath time,
        @Nullable RecordPath id,
        @Nullable RecordPath label,
        Map<String, RecordPath> fields,
        Map<RecordPath, Symbols> where,
        TimeReader.Settings times,
        @Nullable Schema schema,
        String definition) {
    private static final int MOST_MODELS = 64;

    /** Reads one entry of {@code sources}. A schema file is looked for beside the configuration file. */
    public static Source read(Node node, Path configFile) {
        return read(node, file -> schema(file, configFile));
    }

    /** Reads a {@link #definition}. */
    public static Source parse(String definition) {
        return read(Node.parseJson(definition, "sources"), text -> new Schema.Parser().parse(text.text()));
    }

    private static Source read(Node node, Function<Node, Schema> schemas) {
        node.only(
                "topic",
                "model",
                "models",
                "key",
                "keyFormat",
                "time",
                "timeFormat",
                "timeZone",
                "id",
                "label",
                "fields",
                "where",
                "schema");
        Map<String, RecordPath> fields = new LinkedHashMap<>();
        node.find("fields")
                .ifPresent(map ->
                        map.entries().forEach((name, path) -> fields.put(name, RecordPath.of(path.text(), path))));
        Map<RecordPath, Symbols> where = new LinkedHashMap<>();
        node.find("where")
                .ifPresent(map -> map.entries()
                        .forEach((path, value) ->
                                where.put(RecordPath.of(path, value), new Symbols(value.names(Limits.FIELDS)))));
        Schema schema = node.find("schema").map(schemas).orElse(null);
        return new Source(
                node.get("topic").name(),
                node.find("model").orElseGet(() -> node.get("models")).names(MOST_MODELS),
                requireNonNullElse(place(node, "key"), RecordPath.of("$key", node)),
                node.find("keyFormat")
                        .map(word -> KeyReader.KeyFormat.valueOf(
                                word.oneOf("string", "int", "long", "uuid").toUpperCase(Locale.ROOT)))
                        .orElse(null),
                place(node, "time"),
                place(node, "id"),
                place(node, "label"),
                fields,
                where,
                times(node),
                schema,
                definition(node, schema));
    }

    private static String definition(Node node, @Nullable Schema schema) {
        Document document = new Document();
        node.entries()
                .keySet()
                .forEach(key ->
                        document.with(key, node.find(key).map(Source::plain).orElse(null)));
        return new String(
                document.with("schema", schema == null ? null : schema.toString())
                        .toJson(false),
                UTF_8);
    }

    private static Object plain(Node node) {
        if (node.isMap()) {
            Document map = new Document();
            node.entries().forEach((key, value) -> map.with(key, plain(value)));
            return map;
        }
        return node.isList() ? node.items().stream().map(Source::plain).toList() : node.text();
    }

    private static @Nullable RecordPath place(Node node, String key) {
        return node.find(key).map(path -> RecordPath.of(path.text(), path)).orElse(null);
    }

    private static TimeReader.Settings times(Node node) {
        ZoneId zone = node.find("timeZone").map(Node::zone).orElse(ZoneOffset.UTC);
        try {
            TimeReader.Settings settings = new TimeReader.Settings(
                    node.find("timeFormat").map(Node::text).orElse(null), zone, "timeFormat", false);
            var unused = new TimeReader(settings);
            return settings;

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
