package dev.trellis.engine.learn;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what one partition has learned safe. Counts are too large to store at every event, so each lesson goes into a
 * journal, in the same transaction as its event. A few times a second the changed shards are stored and published,
 * and the journal is emptied.
 */
public final class LearningJournal {
    /** A page is stored again with each lesson added to it, so it is kept short. */
    private static final int PAGE_BYTES = 1500;

    private final ModelId model;
    private final String lineage;
    private final String prefix;
    private final KeyedStore store;
    private final ShardExchange exchange;
    private final Packer page = new Packer();
    private int pages;
    private KeyedStore.Key current;

    public LearningJournal(DeployedModel deployed, KeyedStore store, ShardExchange exchange) {
        this.store = store;
        this.exchange = exchange;
        model = deployed.id();
        lineage = deployed.lineage();
        prefix = lineage + "/";
        current = pageKey(0);
    }

    /** Hands over the stored shards, in order of number. */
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

    /** Hands over the lessons that no shard holds yet, each for the action to read to its end. */
    public void restoreLessons(Consumer<StoredValue.Payload> lesson) {
        for (StoredValue.Payload in = read(pages); in != null; in = read(++pages)) {
            while (in.bytes().hasRemaining()) {
                lesson.accept(in);
            }
        }
    }

    private StoredValue.@Nullable Payload read(int number) {
        return store.get(pageKey(number), KeyedStore.BYTES);
    }

    private KeyedStore.Key pageKey(int number) {
        return new KeyedStore.Key(KeyedStore.Space.JOURNAL, model, prefix + number);
    }

    /** Whether there are lessons that no shard holds yet. */
    public boolean pending() {
        return pages > 0;
    }

    public void record(Consumer<Packer> lesson) {
        if (!exchange.shared()) {
            return;
        }
        if (page.size() == 0 || page.size() > PAGE_BYTES) {
            page.clear();
            current = pageKey(pages++);
        }
        lesson.accept(page);
        store.put(current, page);
    }

    /** Stores and publishes one changed shard. */
    public void publish(long shard, Packer content) {
        store.put(shardKey(shard), content);
        exchange.publish(lineage, shard, StoredValue.seal(content));
    }

    /** Empties the journal, once every changed shard has been published. */
    public void settle() {
        while (pages > 0) {
            store.delete(pageKey(--pages));
        }
        page.clear();
    }

    /** The lineage of a stored shard or page, given its name in the state. */
    public static String lineageOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('/')));
    }

    /** Withdraws a stored shard, given its name in the state. */
    public static void withdraw(String name, ShardExchange exchange) {
        int slash = name.lastIndexOf('/');
        if (slash > 0 && name.substring(slash + 1).matches("\\d{1,18}")) {
            exchange.publish(lineageOf(name), Long.parseLong(name.substring(slash + 1)), null);
        }
    }
}
