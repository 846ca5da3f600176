package dev.trellis.feature;

import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.family.Families;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * The distribution of some of an event's fields in each state of an HMM. It is immutable. Its type and parameters have the
 * names that they have in a model file, and each table has a row for each state.
 *
 * <pre>{@code
 * Feature light = Feature.of("gaussian", List.of("light"), Map.of(
 *         "means", new double[][] {{5}, {60}},
 *         "variances", new double[][] {{4}, {400}}));
 * }</pre>
 */
public final class Feature {
    private static final double MOST_WEIGHT = 1000;

    private final Density density;
    private final double weight;

    @Internal
    public Feature(Density density, double weight) {
        this.density = density;
        this.weight = weight;
    }

    /**
     * A feature with a copy of these parameters, which are arrays or lists, and single numbers such as {@code weight}.
     *
     * @throws dev.trellis.event.UserError if a model file with the same values would be refused
     */
    public static Feature of(String type, List<String> fields, Map<String, ?> parameters) {
        Document document = new Document().with("type", type).with("fields", fields);
        parameters.forEach(document::with);
        Node node = Node.of(document, "the " + type + " feature");
        int states = node.entries().values().stream()
                .filter(Node::isList)
                .map(Node::items)
                .filter(rows -> !rows.isEmpty() && rows.get(0).isList())
                .mapToInt(List::size)
                .findFirst()
                .orElse(1);
        return read(node, states);
    }

    @Internal
    public static List<Feature> readAll(Node list, int states) {
        requireDistinctFields(list);
        return list.items().stream().map(node -> read(node, states)).toList();
    }

    private static Feature read(Node node, int states) {
        return new Feature(
                Families.read(node, states),
                node.find("weight").map(weight -> weight.number(0, MOST_WEIGHT)).orElse(1.0));
    }

    /** Refuses a list of features that is empty, too long, or reads a field twice. */
    @Internal
    public static void requireDistinctFields(Node list) {
        Set<String> seen = new HashSet<>();
        for (Node feature : list.items()) {
            for (String field : feature.get("fields").names(Limits.FIELDS)) {
                if (!seen.add(field)) {
                    throw feature.fault("the field " + Text.quote(field)
                            + " belongs to an earlier feature too, and would count twice");
                }
            }
        }
        if (seen.isEmpty() || seen.size() > Limits.FIELDS) {
            throw list.fault("a model reads 1 to " + Limits.FIELDS + " fields, but this one reads " + seen.size());
        }
    }

    /** The family, such as {@code gaussian}. */
    public String type() {
        return density.family().name();
    }

    /** The names of the fields that it reads. */
    public List<String> fields() {
        return Field.names(density.fields());
    }

    /** What its log density is multiplied by. */
    public double weight() {
        return weight;
    }

    /**
     * A copy of a table that has a row of numbers for each state, such as {@code means}.
     *
     * @throws IllegalArgumentException if it has no such table
     */
    public double[][] table(String name) {
        if (density.parameters().entries().get(name) instanceof double[][] table) {
            return Arrays.stream(table).map(double[]::clone).toArray(double[][]::new);
        }
        throw new IllegalArgumentException("this " + type() + " feature has no table of rows called " + name);
    }

    @Internal
    public Density density() {
        return density;
    }

    /** The feature in which state i has the distribution of this one's state order[i]. States may be left out or repeated. */
    @Internal
    public Feature select(int[] order) {
        return map((key, value) -> value instanceof Object[] rows
                ? Arrays.stream(order).mapToObj(state -> rows[state]).toArray()
                : value instanceof double[] byState
                        ? Arrays.stream(order)
                                .mapToDouble(state -> byState[state])
                                .toArray()
                        : value);
    }

    /** The feature with each of its parameters changed. */
    @Internal
    public Feature map(BiFunction<String, Object, Object> change) {
        Map<String, Object> parameters =
                new LinkedHashMap<>(density.parameters().entries());
        parameters.replaceAll(change);
        parameters.put("weight", weight);
        return of(type(), fields(), parameters);
    }

    @Internal
    public Document document() {
        return new Document()
                .with("type", type())
                .with("fields", fields())
                .withAll(density.parameters())
                .unless(1.0, "weight", weight);
    }
}
