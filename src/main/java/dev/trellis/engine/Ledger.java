package dev.trellis.engine;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps what one partition has learned safe. Counts are too large to store at every event, so each lesson goes into a
 * journal, in the same transaction as its event. A few times a second the changed shards are stored and published,
 * and the journal is emptied.
 */
final class Ledger {
    /** A page is stored again with each lesson added to it, so it is kept short. */
    private static final int PAGE_BYTES = 1500;

    private final ModelId model;
    private final String lineage;
    private final String prefix;
    private final Ports ports;
    private final Packer page = new Packer();
    private int pages;
    private States.Key current;

    Ledger(Deployed deployed, Ports ports) {
        this.ports = ports;
        model = deployed.id();
        lineage = deployed.lineage();
        prefix = lineage + "/";
        current = pageKey(0);
    }

    /** Hands over the stored shards, in order of number. */
    void restoreShards(BiConsumer<Long, Stored.Payload> action) {
        ports.states().names(States.Space.TALLY, model, prefix, Integer.MAX_VALUE).stream()
                .map(name -> name.substring(prefix.length()))
                .filter(number -> number.matches("\\d{1,18}"))
                .map(Long::valueOf)
                .sorted()
                .forEach(shard -> {
                    Stored.Payload bytes = ports.states().get(shardKey(shard), States.BYTES);
                    if (bytes != null) {
                        action.accept(shard, bytes);
                    }
                });
    }

    private States.Key shardKey(long shard) {
        return new States.Key(States.Space.TALLY, model, prefix + shard);
    }

    /** Hands over the lessons that no shard holds yet, each for the action to read to its end. */
    void restoreLessons(Consumer<Stored.Payload> lesson) {
        for (Stored.Payload in = read(pages); in != null; in = read(++pages)) {
            while (in.bytes().hasRemaining()) {
                lesson.accept(in);
            }
        }
    }

    private Stored.@Nullable Payload read(int number) {
        return ports.states().get(pageKey(number), States.BYTES);
    }

    private States.Key pageKey(int number) {
        return new States.Key(States.Space.JOURNAL, model, prefix + number);
    }

    /** Whether there are lessons that no shard holds yet. */
    boolean pending() {
        return pages > 0;
    }

    void record(Consumer<Packer> lesson) {
        if (!ports.tallies().shared()) {
            return;
        }
        if (page.size() == 0 || page.size() > PAGE_BYTES) {
            page.clear();
            current = pageKey(pages++);
        }
        lesson.accept(page);
        ports.states().put(current, page);
    }

    /** Stores and publishes one changed shard. */
    void publish(long shard, Packer content) {
        ports.states().put(shardKey(shard), content);
        ports.tallies().publish(lineage, shard, Stored.seal(content));
    }

    /** Empties the journal, once every changed shard has been published. */
    void settle() {
        while (pages > 0) {
            ports.states().delete(pageKey(--pages));
        }
        page.clear();
    }

    /** The lineage of a stored shard or page, given its name in the state. */
    static String lineageOf(String name) {
        return name.substring(0, Math.max(0, name.lastIndexOf('/')));
    }

    /** Withdraws a stored shard, given its name in the state. */
    static void withdraw(String name, Tallies tallies) {
        int slash = name.lastIndexOf('/');
        if (slash > 0 && name.substring(slash + 1).matches("\\d{1,18}")) {
            tallies.publish(lineageOf(name), Long.parseLong(name.substring(slash + 1)), null);
        }
    }
}
