package dev.trellis.service.wire;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Columns;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers one event's named cells at a time. Events with the same names share their {@link Columns}. */
public final class Cells {
    private final List<String> names = new ArrayList<>();
    private final List<@Nullable Object> cells = new ArrayList<>();
    private Columns last = new Columns(List.of());

    public void clear() {
        names.clear();
        cells.clear();
    }

    public void add(String name, @Nullable Object cell) {
        if (names.size() == Limits.FIELDS) {
            throw new BadEvent(Reason.TOO_LARGE, "the event has more than " + Limits.FIELDS + " fields");
        }
        names.add(name);
        cells.add(cell);
    }

    public Values values() {
        if (!last.names().equals(names)) {
            last = new Columns(names);
        }
        return new Values(last, cells.toArray());
    }
}
