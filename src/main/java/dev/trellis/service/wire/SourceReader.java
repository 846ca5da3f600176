package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns one source's records into events, for one thread. Every fault is a {@link BadEvent}. */
public final class SourceReader {
    private final Source source;
    private final ValueReader values;
    private final KeyReader keys;
    private final TimeReader times;
    private final Cells cells = new Cells();

    /** A record that passed the filter. */
    public record Match(@Nullable String key, RecordPath.Envelope record, JsonNode value) {}

    public SourceReader(Source source, @Nullable SchemaRegistry registry) {
        this.source = source;
        values = new ValueReader(registry, source.schema());
        keys = new KeyReader(source.keyFormat(), registry);
        times = new TimeReader(source.times());
    }

    public Source source() {
        return source;
    }

    /** Reads a record, or returns null if it is a tombstone or the source's filter leaves it out. */
    public @Nullable Match match(RecordPath.Envelope record) {
        if (isTombstone(record)) {
            return null;
        }
        JsonNode value = tree(record);
        return unmet(record, value) != null ? null : new Match(key(record, value), record, value);
    }

    private static boolean isTombstone(RecordPath.Envelope record) {
        byte[] value = record.origin().bytes();
        return value == null || value.length == 0;
    }

    private @Nullable String key(RecordPath.Envelope record, JsonNode value) {
        Object key = source.key().find(record, value, keys);
        return key == null ? null : ValueReader.key(Text.of(key).getBytes(UTF_8));
    }

    /** The key whose sequence a record ends: that of a tombstone, if the source takes its keys from Kafka's. */
    public @Nullable String ended(RecordPath.Envelope record) {
        return isTombstone(record) && source.key().isInKey() ? key(record, MissingNode.getInstance()) : null;
    }

    /** Why a record is no event. */
    public String whyLeftOut(RecordPath.Envelope record) {
        if (isTombstone(record)) {
            return ended(record) == null ? "a tombstone, left out" : "a tombstone, which ends its key's sequence";
        }
        JsonNode value = tree(record);
        RecordPath place = requireNonNull(unmet(record, value));
        Object found = place.find(record, value, keys);
        return "left out by where, because " + place.text() + " is "
                + (found == null ? "missing" : Text.quote(Text.of(found)));
    }

    private JsonNode tree(RecordPath.Envelope record) {
        return values.tree(record.origin().bytes(), record.header(ValueReader.SCHEMA_HEADER));
    }

    private @Nullable RecordPath unmet(RecordPath.Envelope record, JsonNode value) {
        for (Map.Entry<RecordPath, Symbols> test : source.where().entrySet()) {
            Object found = test.getKey().find(record, value, keys);
            if (found == null || test.getValue().indexOf(Text.of(found)) < 0) {
                return test.getKey();
            }
        }
        return null;
    }

    /** The event for a model that reads these fields. */
    public Event event(Match match, List<Field> fields) {
        cells.clear();
        for (Field field : fields) {
            RecordPath place = source.fields().get(field.name());
            if (place != null && place.isIn(match.value)) {
                cells.add(field.name(), find(place, match));
            } else if (place == null && match.value.has(field.name())) {
                cells.add(field.name(), ValueReader.cell(match.value.path(field.name())));
            }
        }
        Values found = cells.values();
        if (found.cells().length == 0) {
            throw new BadEvent(
                    Reason.NO_FIELDS,
                    "the record has none of the model's fields; looked at "
                            + Text.list(fields.stream()
                                    .map(field -> source.fields().containsKey(field.name())
                                            ? source.fields().get(field.name()).text()
                                            : field.name())
                                    .toList()));
        }
        return new Event(
                time(match),
                Text.name("the id", find(source.id(), match)),
                Text.name("the label", find(source.label(), match)),
                found);
    }

    private long time(Match match) {
        if (source.time() != null && source.time().in(match.value) instanceof AvroTree.Time time) {
            return times.typed(time.longValue(), time.local);
        }
        Object cell = find(source.time(), match);
        if (source.time() != null && cell == null) {
            throw new BadEvent(
                    Reason.BAD_VALUE,
                    "the record has no time at " + source.time().text());
        }
        try {
            return cell instanceof Instant stamp ? stamp.toEpochMilli() : times.read(cell);
        } catch (TimeReader.Ambiguous e) {
            throw new BadEvent(Reason.BAD_VALUE, e.getMessage());
        }
    }

    private @Nullable Object find(@Nullable RecordPath place, Match match) {
        return place == null ? null : place.find(match.record, match.value, keys);
    }
}
