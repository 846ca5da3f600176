package dev.trellis.internal.format;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds nodes from a parser's events, within limits on depth and on size once aliases are expanded. */
final class NodeBuilder {

    private final String file;
    private final ArrayDeque<Node> open = new ArrayDeque<>();
    private @Nullable String key;
    private @Nullable Node root;

    NodeBuilder(String file) {
        this.file = file;
    }

    Node root() {
        if (root == null) {
            throw new UserError(file + ": the file is empty");
        }
        return root;
    }

    /** Adds one of a document's values, with all that it holds. */
    void add(@Nullable Object value) {
        Object shaped = value == null ? null : Document.shape(value);
        if (shaped instanceof Map<?, ?> map) {
            startMap(Node.NO_LINE);
            map.forEach((name, item) -> {
                add(name);
                add(item);
            });
            end();
        } else if (shaped instanceof Collection<?> items) {
            startList(Node.NO_LINE);
            items.forEach(this::add);
            end();
        } else {
            scalar(shaped == null ? "" : Text.of(shaped), shaped == null, Node.NO_LINE);
        }
    }

    Node startMap(int line) {
        Node node = start(line);
        node.entries = new LinkedHashMap<>();
        return node;
    }

    Node startList(int line) {
        boolean row = !open.isEmpty() && open.peek().isList();
        Node node = start(line);
        if (row) {
            node.numbers = new DoubleArrayList();
        } else {
            node.items = new NodeList(node);
        }
        return node;
    }

    private Node start(int line) {
        Node node = create(line);
        if (open.size() >= Limits.NESTING) {
            throw new UserError(file + ", line " + line + ": nested more than " + Limits.NESTING + " deep");
        }
        attach(node);
        open.push(node);
        return node;
    }

    void end() {
        Node node = open.pop();
        if (node.numbers != null) {
            node.numbers.trim();
        }
        weigh(node.weight);
    }

    /** Adds a key or a value, whichever is due. */
    void scalar(String text, boolean nothing, int line) {
        Node parent = open.peek();
        if (parent != null && parent.isMap() && key == null) {
            key = text;
            return;
        }
        double number = parent == null || parent.numbers == null ? Double.NaN : Text.number(text);
        if (parent != null && parent.numbers != null && !Double.isNaN(number)) {
            parent.numbers.add(number + 0);
        } else {
            attach(detached(text, nothing, line));
        }
        weigh(1);
    }

    /** A value that is in no list or map yet. */
    Node detached(String text, boolean nothing, int line) {
        Node node = create(line);
        node.text = text;
        node.nothing = nothing;
        return node;
    }

    void alias(Node target, int line) {
        if (open.contains(target)) {
            throw create(line).fault("an alias may not stand inside what it refers to");
        }
        attach(target);
        weigh(target.weight);
    }

    private Node create(int line) {
        Node parent = open.peek();
        if (parent == null) {
            return new Node(file, line, null, "");
        }
        int index = parent.numbers != null ? parent.numbers.size() : parent.items != null ? parent.items.size() : 0;
        return new Node(file, line, parent, key != null ? key : index);
    }

    private void attach(Node node) {
        Node parent = open.peek();
        if (parent == null) {
            if (root != null) {
                throw node.fault("a second document begins here, but a file holds one");
            }
            root = node;
        } else if (parent.entries != null) {
            if (key == null || parent.entries.put(key, node) != null) {
                throw node.fault(key == null ? "a key must be plain text" : "this key is given twice");
            }
            key = null;
        } else {
            if (parent.items == null) {
                NodeList items = new NodeList(parent);
                items.addAll(parent.items());
                parent.items = items;
                parent.numbers = null;
            }
            parent.items.add(node);
        }
    }

    private void weigh(long values) {
        Node parent = open.peek();
        if (parent != null) {
            parent.weight += values;
            if (parent.weight > Limits.MODEL_VALUES) {
                throw parent.fault("holds more than " + Limits.MODEL_VALUES + " values, counting those behind aliases");
            }
        }
    }
}
