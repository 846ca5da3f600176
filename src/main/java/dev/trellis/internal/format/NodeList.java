package dev.trellis.internal.format;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A list's items. Its single values are kept as one text, because a node for each would take many times their size. */
final class NodeList extends AbstractList<Node> {
    private final Node owner;

    /** Null where the item is kept as text. */
    private final List<@Nullable Node> nodes = new ArrayList<>();

    private final StringBuilder texts = new StringBuilder(0);
    private final IntArrayList ends = new IntArrayList();
    private final IntArrayList lines = new IntArrayList();

    NodeList(Node owner) {
        this.owner = owner;
    }

    @Override
    public boolean add(Node node) {
        boolean asText = node.text != null && !node.nothing && node.isItem(owner, size());
        nodes.add(asText ? null : node);
        texts.append(asText ? node.text : "");
        ends.add(texts.length());
        lines.add(node.line);
        return true;
    }

    @Override
    public Node get(int index) {
        Node node = nodes.get(index);
        int start = index == 0 ? 0 : ends.getInt(index - 1);
        return node != null ? node : owner.item(index, lines.getInt(index), texts.substring(start, ends.getInt(index)));
    }

    @Override
    public int size() {
        return nodes.size();
    }
}
