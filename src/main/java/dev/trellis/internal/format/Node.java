package dev.trellis.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A value in a JSON or YAML file. It knows its place, so that every complaint about it can name it. */
public final class Node {
    static final int NO_LINE = -1;

    private final String file;
    final int line;
    private final @Nullable Node parent;

    /** The key or the index under which the parent holds it. */
    private final Object place;

    // One of these is set, or none for null. A table's row is kept as bare numbers, to spare memory.
    @Nullable
    String text;

    @Nullable
    List<Node> items;

    @Nullable
    Map<String, Node> entries;

    @Nullable
    DoubleArrayList numbers;

    /** Whether the text is a spelling of null. */
    boolean nothing;

    /** How many values it stands for once aliases are expanded. */
    long weight = 1;

    Node(String file, int line, @Nullable Node parent, Object place) {
        this.file = file;
        this.line = line;
        this.parent = parent;
        this.place = place;
    }

    /** Reads a YAML file, or a JSON one if that is its ending. */
    public static Node read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return NodeParser.read(Gzip.unpack(in, Limits.MODEL_BYTES), file.toString());
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    /** Reads JSON text, which messages call by a name. */
    public static Node parseJson(String text, String name) {
        try {
            return NodeParser.read(new ByteArrayInputStream(text.getBytes(UTF_8)), name + ".json");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The values of a document that was made in code, so that they get the checks of a file. Messages call it by a name. */
    public static Node of(Document document, String name) {
        NodeBuilder tree = new NodeBuilder(name);
        tree.add(document);
        return tree.root();
    }

    public UserError fault(String cause) {
        String path = path();
        return new UserError(
                file + (line == NO_LINE ? "" : ", line " + line) + ": " + (path.isEmpty() ? "" : path + ": ") + cause);
    }

    private String path() {
        if (parent == null) {
            return "";
        }
        String above = parent.path();
        return place instanceof String key
                ? (above.isEmpty() ? "" : above + ".") + Text.excerpt(key, 60)
                : above + "[" + place + "]";
    }

    public boolean isMap() {
        return entries != null;
    }

    public boolean isList() {
        return items != null || numbers != null;
    }

    public Map<String, Node> entries() {
        if (entries == null) {
            throw fault("expected keys with values, but found " + shape());
        }
        return entries;
    }

    /** Refuses any key but these. */
    public Node only(String... keys) {
        List<String> known = List.of(keys);
        entries().forEach((key, value) -> {
            if (!known.contains(key)) {
                throw value.fault("unknown key; the keys here are " + String.join(", ", known));
            }
        });
        return this;
    }

    public Optional<Node> find(String key) {
        return Optional.ofNullable(entries().get(key)).filter(node -> !node.nothing);
    }

    public Node get(String key) {
        return find(key).orElseThrow(() -> fault("the key " + key + " is missing"));
    }

    public List<Node> items() {
        if (numbers != null) {
            DoubleArrayList row = numbers;
            return IntStream.range(0, row.size())
                    .mapToObj(i -> item(i, line, Text.of(row.getDouble(i))))
                    .toList();
        }
        if (items == null) {
            throw fault("expected a list, but found " + shape());
        }
        return items;
    }

    /** A node for a single value in this list. */
    Node item(int index, int itsLine, String value) {
        Node node = new Node(file, itsLine, this, index);
        node.text = value;
        return node;
    }

    /** Whether it was written at this place, and does not stand there by an alias. */
    boolean isItem(Node list, int index) {
        return list.equals(parent) && place.equals(index);
    }

    /** The items, which must be one for each of so many things. */
    public List<Node> items(int count, String each) {
        requireCount(items().size(), count, each);
        return items();
    }

    private void requireCount(int found, int count, String each) {
        if (found != count) {
            throw fault("has " + found + (found == 1 ? " entry" : " entries") + ", but needs " + count
                    + ", one for each " + each);
        }
    }

    public String text() {
        if (text == null) {
            throw fault("expected a single value, but found " + shape());
        }
        return text;
    }

    public String oneOf(String... words) {
        if (!List.of(words).contains(text())) {
            throw fault(Text.quote(text()) + " is not one of " + String.join(", ", words));
        }
        return text();
    }

    /** A list of at least one name, all different. A lone name will do for a list of one. */
    public List<String> names(int limit) {
        List<Node> nodes = text == null ? items() : List.of(this);
        if (nodes.isEmpty() || nodes.size() > limit) {
            throw fault(nodes.isEmpty() ? "is empty" : "has " + nodes.size() + " entries; the limit is " + limit);
        }
        Set<String> names = new LinkedHashSet<>();
        for (Node node : nodes) {
            if (!names.add(node.name())) {
                throw node.fault(Text.quote(node.text()) + " is listed twice");
            }
        }
        return List.copyOf(names);
    }

    public String name() {
        if (text().isEmpty() || text().length() > Limits.NAME_LENGTH) {
            throw fault("a name needs 1 to " + Limits.NAME_LENGTH + " characters");
        }
        return text();
    }

    public boolean flag() {
        return switch (Text.fold(text())) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw fault(Text.quote(text()) + " is not true or false");
        };
    }

    public double number(double least, double most) {
        double value = Text.number(text());
        if (Double.isNaN(value)) {
            throw fault(Text.quote(text()) + " is not a number");
        }
        if (value < least || value > most) {
            throw fault(Text.of(value) + " is out of range; it must be "
                    + (value < least ? "at least " + Text.of(least) : "at most " + Text.of(most)));
        }
        return value + 0;
    }

    public long whole(long least, long most) {
        double value = number((double) least, (double) most);
        if (value != Math.rint(value)) {
            throw fault(text() + " is not a whole number");
        }
        return (long) value;
    }

    /** A list of numbers in a range, one for each of so many things. */
    public double[] numbers(int count, String each, double least, double most) {
        if (numbers != null && numbers.doubleStream().allMatch(value -> value >= least && value <= most)) {
            requireCount(numbers.size(), count, each);
            return numbers.toDoubleArray();
        }
        return items(count, each).stream()
                .mapToDouble(item -> item.number(least, most))
                .toArray();
    }

    /** Probabilities that sum to 1 within rounding, renormalised. */
    public double[] distribution(int count, String each) {
        double[] row = numbers(count, each, 0, 1 + Rounding.ALWAYS);
        if (!Rounding.renormalise(row)) {
            throw fault(Rounding.complaint(row));
        }
        return row;
    }

    /** A list with one row for each of so many things. */
    public double[][] rows(int count, String each, Function<Node, double[]> row) {
        return items(count, each).stream().map(row).toArray(double[][]::new);
    }

    public Duration duration() {
        return Durations.parse(text())
                .orElseThrow(() -> fault(Text.quote(text()) + " is not a duration such as 500ms, 30s, 5m, 2h or 7d"));
    }

    public ZoneId zone() {
        try {
            return ZoneId.of(text());
        } catch (DateTimeException e) {
            throw fault("is not a time zone such as Europe/Berlin or +02:00");
        }
    }

    /** A duration above zero. */
    public Duration period() {
        if (duration().isZero()) {
            throw fault("must be longer than 0; leave it out to turn it off");
        }
        return duration();
    }

    private String shape() {
        return isMap()
                ? "keys with values"
                : isList() ? "a list" : text == null || text.isEmpty() ? "nothing" : Text.quote(text);
    }
}
