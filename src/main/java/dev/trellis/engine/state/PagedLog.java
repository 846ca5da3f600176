package dev.trellis.engine.state;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.LongFunction;

/**
 * An append-only log in a {@link KeyedStore}. Entries are packed into numbered pages, so that a caching store sends the
 * changelog one record for many entries. Entries have no length prefix: their reader must know where each one ends.
 */
public final class PagedLog {
    /** The newest page is stored again with every entry, so a new one is started once it passes this size. */
    private static final int PAGE_BYTES = 1500;

    private final KeyedStore store;
    private final LongFunction<KeyedStore.Key> keyOfPage;
    private final ArrayDeque<KeyedStore.Key> pages = new ArrayDeque<>();

    /** The content of the newest page. It is empty after a restore, so a restored page is never appended to. */
    private final Packer newest = new Packer();

    private long nextNumber;

    /** An empty log, whose page numbers count from 0. */
    public PagedLog(KeyedStore store, LongFunction<KeyedStore.Key> keyOfPage) {
        this.store = store;
        this.keyOfPage = keyOfPage;
    }

    /**
     * Adds a stored page to the log. Call it in order of page number, before the first append.
     *
     * @param readEntry is called once for each entry, and must consume exactly that entry's bytes
     * @return false if the store has no such page
     */
    public boolean restore(long number, Consumer<StoredValue.Payload> readEntry) {
        KeyedStore.Key key = keyOfPage.apply(number);
        StoredValue.Payload page = store.get(key, KeyedStore.BYTES);
        if (page == null) {
            return false;
        }
        pages.add(key);
        nextNumber = number + 1;
        while (page.bytes().hasRemaining()) {
            readEntry.accept(page);
        }
        return true;
    }

    /** Returns the buffer to write one entry to. {@link #endEntry} must follow. */
    public Packer beginEntry() {
        if (pages.isEmpty() || newest.size() == 0 || newest.size() > PAGE_BYTES) {
            newest.clear();
            pages.add(keyOfPage.apply(nextNumber++));
        }
        return newest;
    }

    /** Stores the entry that was just written. */
    public void endEntry() {
        store.put(pages.getLast(), newest);
    }

    public int pageCount() {
        return pages.size();
    }

    public void deleteOldestPage() {
        store.delete(pages.remove());
    }

    /** Deletes every page, the newest first, and counts from 0 again. */
    public void clear() {
        while (!pages.isEmpty()) {
            store.delete(pages.removeLast());
        }
        nextNumber = 0;
    }
}
