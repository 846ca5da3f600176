package dev.trellis.model;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.feature.Feature;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A classifier's design in a model file. */
final class DesignFormat {
    private static final int MOST_PAIRED_FIELDS = 128;

    private DesignFormat() {}

    static Design read(Node root) {
        Feature.requireDistinctFields(root.get("features"));
        Design.Structure method = root.find("method")
                .map(node -> word(node, Design.Structure.values()))
                .orElse(Design.Structure.NAIVE);
        List<Input> inputs = root.get("features").items().stream()
                .flatMap(node -> inputs(node, method))
                .toList();
        if (method != Design.Structure.NAIVE && inputs.size() > MOST_PAIRED_FIELDS) {
            throw root.get("features")
                    .fault("a semi-naive method counts every pair of fields, and takes at most " + MOST_PAIRED_FIELDS);
        }
        return new Design(
                inputs,
                method,
                parents(
                        root,
                        method,
                        inputs.stream().map(input -> input.fields().get(0)).toList()),
                root.find("smoothing").map(node -> node.number(0, 1e9)).orElse(1.0),
                root.find("costs")
                        .map(node -> map(node, row -> map(row, cost -> cost.number(-1e15, 1e15))))
                        .orElse(Map.of()),
                root.find("explain").map(Node::flag).orElse(false),
                root.find("halfLife").map(Node::period).orElse(null),
                root.find("maxSymbols")
                        .map(node -> (int) node.whole(1, 100_000_000))
                        .orElse(Design.USUAL_MAX_SYMBOLS));
    }

    private static <E extends Enum<E>> E word(Node node, E[] values) {
        List<String> words =
                Arrays.stream(values).map(value -> Text.fold(value.name())).toList();
        return values[words.indexOf(node.oneOf(words.toArray(String[]::new)))];
    }

    private static <T> Map<String, T> map(Node node, Function<Node, T> value) {
        Map<String, T> map = new TreeMap<>();
        node.entries().forEach((key, entry) -> map.put(key, value.apply(entry)));
        return map;
    }

    /** Several categorical fields may be listed together, and are then one input each. */
    private static Stream<Input> inputs(Node node, Design.Structure method) {
        Input.Type type = word(node.only("type", "fields").get("type"), Input.Type.values());
        List<String> fields = node.get("fields").names(Limits.FIELDS);
        if (type == Input.Type.CATEGORICAL) {
            return fields.stream().map(field -> new Input(type, List.of(field)));
        }
        if (method != Design.Structure.NAIVE) {
            throw node.get("type").fault("the method " + Text.fold(method.name()) + " takes categorical features only");
        }
        return Stream.of(new Input(type, fields));
    }

    private static Map<String, String> parents(Node root, Design.Structure method, List<String> fields) {
        for (String key : List.of("parent", "parents")) {
            Design.Structure owner = key.equals("parent") ? Design.Structure.SPODE : Design.Structure.ODE;
            if (method != owner && root.find(key).isPresent()) {
                throw root.get(key).fault("belongs to the method " + Text.fold(owner.name()));
            }
        }
        Map<String, String> parents = new TreeMap<>();
        String[] choices = fields.toArray(String[]::new);
        if (method == Design.Structure.SPODE) {
            String parent = root.get("parent").oneOf(choices);
            fields.stream().filter(field -> !field.equals(parent)).forEach(field -> parents.put(field, parent));
        } else if (method == Design.Structure.ODE) {
            Node given = root.get("parents").only(choices);
            fields.forEach(field -> given.find(field).ifPresent(parent -> parents.put(field, parent.oneOf(choices))));
            parents.keySet().forEach(field -> requireNoCycle(field, parents, given));
        }
        return parents;
    }

    private static void requireNoCycle(String field, Map<String, String> parents, Node given) {
        if (Stream.iterate(parents.get(field), Objects::nonNull, parents::get)
                .limit(parents.size())
                .anyMatch(field::equals)) {
            throw given.get(field).fault("this field is its own ancestor");
        }
    }

    static Document write(Design design) {
        boolean spode = design.method() == Design.Structure.SPODE;
        return new Document()
                .with("method", Text.fold(design.method().name()))
                .with(
                        "parent",
                        spode
                                ? Field.names(design.fields()).stream()
                                        .filter(field -> !design.parents().containsKey(field))
                                        .findFirst()
                                        .orElseThrow()
                                : null)
                .with("parents", design.method() == Design.Structure.ODE ? new TreeMap<>(design.parents()) : null)
                .with("smoothing", design.smoothing())
                .with(
                        "features",
                        design.inputs().stream()
                                .map(input -> new Document()
                                        .with("type", input.type().word())
                                        .with("fields", input.fields()))
                                .toList())
                .unless(Map.of(), "costs", design.costs())
                .unless(false, "explain", design.explain())
                .with("halfLife", Durations.format(design.halfLife()))
                .unless(Design.USUAL_MAX_SYMBOLS, "maxSymbols", design.maxSymbols());
    }
}
