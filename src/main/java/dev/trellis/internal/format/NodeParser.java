package dev.trellis.internal.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Parses JSON and YAML into nodes. Scalars keep their text, so that the symbols {@code no} and {@code 007} survive. */
public final class NodeParser {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxDocumentLength(Limits.MODEL_BYTES)
                    .build())
            .build();

    private NodeParser() {}

    public static Node read(InputStream in, String file) throws IOException {
        return Text.fold(Gzip.plainName(file)).endsWith(".json") ? json(in, file) : yaml(in, file);
    }

    private static Node json(InputStream in, String file) throws IOException {
        NodeBuilder tree = new NodeBuilder(file);
        try (JsonParser parser = JSON.createParser(in)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                int line = parser.currentTokenLocation().getLineNr();
                switch (token) {
                    case START_OBJECT -> tree.startMap(line);
                    case START_ARRAY -> tree.startList(line);
                    case END_OBJECT, END_ARRAY -> tree.end();
                    default -> tree.scalar(parser.getText(), token == JsonToken.VALUE_NULL, line);
                }
            }
        } catch (JsonProcessingException e) {
            String place =
                    e.getLocation() == null ? "" : ", line " + e.getLocation().getLineNr();
            throw new UserError(file + place + ": not valid JSON: " + Text.complaint(e), e);
        }
        return tree.root();
    }

    private static Node yaml(InputStream in, String file) {
        NodeBuilder tree = new NodeBuilder(file);
        Map<String, Node> anchors = new HashMap<>();
        LoadSettings settings =
                LoadSettings.builder().setCodePointLimit(Limits.MODEL_BYTES).build();
        try {
            for (Event event : new Parse(settings).parseInputStream(in)) {
                Node node = add(event, tree, anchors);
                if (node != null) {
                    ((NodeEvent) event).getAnchor().ifPresent(anchor -> anchors.put(anchor.getValue(), node));
                }
            }
        } catch (MarkedYamlEngineException e) {
            // Not the library's own message: it quotes the line, which may hold a password.
            throw new UserError(file + ", line " + line(e.getProblemMark()) + ": not valid YAML: " + e.getProblem(), e);
        } catch (YamlEngineException e) {
            if (e.getCause() instanceof ZipException gzip) {
                throw UserError.of(file, gzip);
            }
            String cause = e.getCause() instanceof CharacterCodingException
                    ? "the text is not UTF-8; save it as UTF-8"
                    : "not valid YAML: " + e.getMessage();
            throw new UserError(file + ": " + cause, e);
        }
        return tree.root();
    }

    /** Returns the node that an anchor on this event would stand for. */
    private static @Nullable Node add(Event event, NodeBuilder tree, Map<String, Node> anchors) {
        int line = line(event.getStartMark());
        if (event instanceof ScalarEvent scalar) {
            boolean nothing = scalar.isPlain() && NULLS.contains(scalar.getValue());
            Node anchored = scalar.getAnchor().isPresent() ? tree.detached(scalar.getValue(), nothing, line) : null;
            tree.scalar(scalar.getValue(), nothing, line);
            return anchored;
        }
        if (event instanceof AliasEvent alias) {
            Node target = anchors.get(alias.getAlias().getValue());
            if (target == null) {
                throw tree.detached("", true, line)
                        .fault(
                                "a value that begins with * is an alias, and this one has no anchor; put text in quotes");
            }
            tree.alias(target, line);
        } else if (event.getEventId() == Event.ID.MappingEnd || event.getEventId() == Event.ID.SequenceEnd) {
            tree.end();
        } else if (event instanceof NodeEvent) {
            return event.getEventId() == Event.ID.MappingStart ? tree.startMap(line) : tree.startList(line);
        }
        return null;
    }

    private static int line(Optional<Mark> mark) {
        return mark.map(Mark::getLine).orElse(0) + 1;
    }
}
