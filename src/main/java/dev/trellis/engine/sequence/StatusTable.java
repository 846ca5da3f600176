package dev.trellis.engine.sequence;

import dev.trellis.engine.event.KeyStatus;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.codec.StoredValue;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes each change of a key's status to the states topic, and to an index by which the API finds the keys of a group. A
 * group is an announced state, or the silent keys. An entry of the index is named by its group, a zero and its key.
 */
public final class StatusTable {
    /** The group of the silent keys. No state has an empty name. */
    public static final String SILENT = "";

    /** It has a byte, because an empty value counts as foreign, and would be left out when the gauges are rebuilt. */
    private static final StoredValue.Payload NOTHING =
            new StoredValue.Payload(StoredValue.FIRST_FORMAT, ByteBuffer.allocate(1));

    private final ModelId model;
    private final KeyedStore store;
    private final ResultSink results;
    private final ModelMonitor monitor;
    private final boolean indexes;
    private final boolean publishes;

    StatusTable(ModelId model, KeyedStore store, ResultSink results, boolean indexes, boolean publishes) {
        this.model = model;
        this.store = store;
        this.results = results;
        this.indexes = indexes;
        this.publishes = publishes;
        monitor = results.monitor(model.name());
    }

    /** What the names of a group's entries begin with. */
    static String prefixOf(String group) {
        return group + '\0';
    }

    /** Reports a stored name of the index to the gauges. */
    public static void count(String name, ModelMonitor monitor) {
        if (name.indexOf('\0') >= 0) {
            monitor.listed(name.substring(0, name.indexOf('\0')), 1);
        }
    }

    /** Whether a key is listed where it should be. One that an earlier release or version of the model left may not be. */
    boolean isCurrent(KeyState keyState) {
        boolean open = keyState.decoder != null;
        return keyState.indexed == (open && indexes) && keyState.published == (open && publishes);
    }

    void update(KeyUpdate update) {
        KeyState keyState = update.keyState;
        KeyStatus status = keyState.status();
        KeyStatus indexed = indexes ? status : null;
        KeyStatus published = publishes ? status : null;
        index(update.key.name(), keyState.indexed ? update.before : null, indexed);
        if (!Objects.equals(keyState.published ? update.before : null, published)) {
            results.publish(new Result.Status(update.subject, published));
        }
        keyState.indexed = indexed != null;
        keyState.published = published != null;
    }

    private void index(String key, @Nullable KeyStatus before, @Nullable KeyStatus after) {
        move(key, before == null ? null : before.state(), after == null ? null : after.state());
        move(key, before != null && before.silent() ? SILENT : null, after != null && after.silent() ? SILENT : null);
    }

    private void move(String key, @Nullable String from, @Nullable String to) {
        if (from != null && !from.equals(to)) {
            store.delete(entry(from, key));
            monitor.listed(from, -1);
        }
        if (to != null && !to.equals(from)) {
            store.put(entry(to, key), NOTHING, KeyedStore.BYTES);
            monitor.listed(to, 1);
        }
    }

    private KeyedStore.Key entry(String group, String key) {
        return new KeyedStore.Key(KeyedStore.Space.STATUS, model, prefixOf(group) + key);
    }
}
