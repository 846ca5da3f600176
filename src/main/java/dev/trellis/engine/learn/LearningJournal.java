package dev.trellis.engine.learn;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.engine.state.PagedLog;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Makes what one partition has learned durable. Its statistics are too large to store at every event, so each training
 * example is appended to a write-ahead log, in its event's transaction. A few times a second the changed shards of the
 * statistics are stored and published, and the log is cleared.
 */
public final class LearningJournal {
    private final ModelId model;
    private final String lineage;
    private final String prefix;
    private final KeyedStore store;
    private final ShardExchange exchange;
    private final PagedLog log;

    public LearningJournal(DeployedModel deployed, KeyedStore store, ShardExchange exchange) {
        this.store = store;
        this.exchange = exchange;
        model = deployed.id();
        lineage = deployed.lineage();
        prefix = lineage + "/";
        log = new PagedLog(store, number -> new KeyedStore.Key(KeyedStore.Space.JOURNAL, model, prefix + number));
    }

    /** Reads back the stored shards, in order of number. */
    public void restoreShards(BiConsumer<Long, StoredValue.Payload> action) {
        store.names(KeyedStore.Space.TALLY, model, prefix, Integer.MAX_VALUE).stream()
                .map(name -> name.substring(prefix.length()))
                .filter(number -> number.matches("\\d{1,18}"))
                .map(Long::valueOf)
                .sorted()
                .forEach(shard -> {
                    StoredValue.Payload bytes = store.get(shardKey(shard), KeyedStore.BYTES);
                    if (bytes != null) {
                        action.accept(shard, bytes);
                    }
                });
    }

    private KeyedStore.Key shardKey(long shard) {
        return new KeyedStore.Key(KeyedStore.Space.TALLY, model, prefix + shard);
    }

    /** Reads back the examples that no stored shard includes yet. The action must consume exactly one at each call. */
    public void restoreEntries(Consumer<StoredValue.Payload> readEntry) {
        long number = 0;
        while (log.restore(number, readEntry)) {
            number++;
        }
    }

    /** Whether there are examples that no stored shard includes yet. */
    public boolean pending() {
        return log.pageCount() > 0;
    }

    /** Appends one example. Outside the service nothing is kept, because no other owner will read it. */
    public void append(Consumer<Packer> writeEntry) {
        if (exchange.shared()) {
            writeEntry.accept(log.beginEntry());
            log.endEntry();
        }
    }

    /** Stores and publishes one changed shard. */
    public void publish(long shard, Packer content) {
        store.put(shardKey(shard), content);
        exchange.publish(lineage, shard, StoredValue.seal(content));
    }

    /** Empties the journal, once every changed shard has been published. */
    public void clear() {
        log.clear();
    }

    /** The lineage of a stored shard or page, given its name in the store. */
    public static String lineageOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('/')));
    }

    /** Withdraws a stored shard, given its name in the store. */
    public static void withdraw(String name, ShardExchange exchange) {
        int slash = name.lastIndexOf('/');
        if (slash > 0 && name.substring(slash + 1).matches("\\d{1,18}")) {
            exchange.publish(lineageOf(name), Long.parseLong(name.substring(slash + 1)), null);
        }
    }
}
