package dev.trellis.internal.field;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Field names, shared by the events that have the same ones so that each is looked up once. */
public final class Columns {
    private final List<String> names;
    private final Map<String, Integer> positions = new HashMap<>();

    public Columns(List<String> names) {
        this.names = List.copyOf(names);
        for (int i = 0; i < names.size(); i++) {
            if (positions.put(names.get(i), i) != null) {
                throw new BadEvent(Reason.UNREADABLE, "the field " + Text.quote(names.get(i)) + " is given twice");
            }
        }
    }

    public List<String> names() {
        return names;
    }

    /** The position of a field, or -1. */
    public int indexOf(String name) {
        return positions.getOrDefault(name, -1);
    }
}
