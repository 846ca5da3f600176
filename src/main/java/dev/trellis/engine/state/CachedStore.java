package dev.trellis.engine.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keyed state over any store of bytes. Recently used values stay on the heap as objects, within a budget, so that most
 * events read no bytes.
 */
public final class CachedStore implements KeyedStore {
    private static final Logger LOG = LoggerFactory.getLogger(CachedStore.class);
    private static final int ENTRY_BYTES = 200;

    private final Backing backing;
    private final boolean writeThrough;
    private final long budget;
    private final LinkedHashMap<Key, Cached<?>> cache = new LinkedHashMap<>(64, 0.75f, true);
    private final Packer packer = new Packer(4096);
    private long footprint;

    // A put nearly always follows the get of the same key.
    private @Nullable Key lastKey;
    private @Nullable Cached<?> last;
    private int lastSize;

    /** A sorted store of bytes. */
    public interface Backing {
        /** A store that has nothing and keeps nothing. */
        Backing EMPTY = new Backing() {
            @Override
            public byte @Nullable [] get(byte[] key) {
                return null;
            }

            @Override
            public void put(byte[] key, byte @Nullable [] value) {}
        };

        byte @Nullable [] get(byte[] key);

        void put(byte[] key, byte @Nullable [] value);

        /** The keys from one to another. Only recovery, clean-up and the API need them, so a temporary store may return none. */
        default List<byte[]> keys(byte[] from, byte[] to, int limit) {
            return List.of();
        }

        /** Reports a change in the size of a model's stored values, for metrics. */
        default void grew(String model, int bytes) {}
    }

    private static final class Cached<T> {
        private final Key name;
        private final byte[] key;
        private final T value;
        private Codec<T> codec;
        private int footprint;
        private int size;
        private boolean dirty;

        Cached(Key key, int size, T value, Codec<T> codec) {
            name = key;
            this.key = bytesOf(key);
            this.size = size;
            this.value = value;
            this.codec = codec;
        }
    }

    /**
     * Wraps a store.
     *
     * @param writeThrough whether every put reaches the store at once, or only when its value leaves the heap
     * @param budget the bytes of heap for objects
     */
    public CachedStore(Backing backing, boolean writeThrough, long budget) {
        this.backing = backing;
        this.writeThrough = writeThrough;
        this.budget = budget;
    }

    /** A key as it is stored: the space's code, the model, a zero, and the name. */
    public static byte[] bytesOf(Key key) {
        return ((char) key.space().code + key.model().stored() + '\0' + key.name()).getBytes(UTF_8);
    }

    /** The key that these bytes stand for, or null if they are not one. */
    public static @Nullable Key keyOf(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        int zero = text.indexOf('\0');
        for (Space space : Space.values()) {
            if (zero > 1 && bytes[0] == space.code) {
                return new Key(space, ModelId.parse(text.substring(1, zero)), text.substring(zero + 1));
            }
        }
        return null;
    }

    @Override
    public <T> @Nullable T get(Key key, Codec<T> codec) {
        Cached<?> cached = cache.get(key);
        if (cached != null) {
            remember(key, cached, cached.size);
            return codec.type().cast(cached.value);
        }
        byte[] bytes = backing.get(bytesOf(key));
        StoredValue.Payload payload = StoredValue.open(bytes);
        if (bytes != null && payload == null) {
            LOG.warn(
                    "A stored value of the model {} was not written by Trellis, or is damaged; its key starts anew",
                    key.model().name());
        }
        T value = payload == null ? null : codec.read(payload.bytes(), payload.format());
        remember(key, null, bytes == null ? 0 : bytes.length);
        return value;
    }

    private void remember(@Nullable Key key, @Nullable Cached<?> cached, int size) {
        lastKey = key;
        last = cached;
        lastSize = size;
    }

    /** Looks up what is known of a key, unless it was the last one used. */
    private void focus(Key key) {
        if (!key.equals(lastKey)) {
            Cached<?> cached = cache.get(key);
            byte[] bytes = cached == null && writeThrough && key.space().measured() ? backing.get(bytesOf(key)) : null;
            remember(key, cached, cached != null ? cached.size : bytes == null ? 0 : bytes.length);
        }
    }

    @Override
    public <T> void put(Key key, T value, Codec<T> codec) {
        if (!key.space().measured()) {
            // A journal's page or an index's entry: it is not worth caching, and its size is of no interest.
            codec.write(value, packer.clear());
            backing.put(bytesOf(key), StoredValue.seal(packer, codec.format(value)));
            evict();
            return;
        }
        Cached<T> entry = keep(key, value, codec);
        if (writeThrough || entry.footprint == 0) {
            write(entry);
        }
        remember(key, entry.footprint > 0 ? entry : null, entry.size);
        evict();
    }

    /** It evicts nothing, and so writes nothing. */
    @Override
    public <T> boolean defer(Key key, T value, Codec<T> codec) {
        focus(key);
        boolean clean = last == null || !last.dirty;
        Cached<T> entry = keep(key, value, codec);
        remember(key, entry, entry.size);
        return clean;
    }

    @Override
    public void flush(Key key) {
        Cached<?> entry = cache.get(key);
        if (entry != null && entry.dirty) {
            write(entry);
            remember(key, entry, entry.size);
        }
    }

    private <T> Cached<T> keep(Key key, T value, Codec<T> codec) {
        focus(key);
        int heap = codec.footprint(value);
        Cached<T> entry = entryFor(key, value, codec, heap > 0);
        entry.dirty = true;
        if (heap > 0) {
            footprint += ENTRY_BYTES + heap - entry.footprint;
            entry.footprint = ENTRY_BYTES + heap;
        }
        return entry;
    }

    @SuppressWarnings({"unchecked", "ReferenceEquality"}) // The entry holds this very value, so it is of its type.
    private <T> Cached<T> entryFor(Key key, T value, Codec<T> codec, boolean keep) {
        if (last != null && last.value == value) {
            Cached<T> same = (Cached<T>) last;
            same.codec = codec;
            return same;
        }
        Cached<T> entry = new Cached<>(key, lastSize, value, codec);
        if (keep) {
            forget(cache.put(key, entry));
        }
        return entry;
    }

    private void forget(@Nullable Cached<?> entry) {
        footprint -= entry == null ? 0 : entry.footprint;
    }

    private <T> void write(Cached<T> entry) {
        entry.codec.write(entry.value, packer.clear());
        byte[] bytes = StoredValue.seal(packer, entry.codec.format(entry.value));
        backing.put(entry.key, bytes);
        grew(entry.name, bytes.length - entry.size);
        entry.size = bytes.length;
        entry.dirty = false;
    }

    private void grew(Key key, int bytes) {
        if (key.space().measured()) {
            backing.grew(key.model().name(), bytes);
        }
    }

    private void evict() {
        while (footprint > budget && cache.size() > 1) {
            Iterator<Cached<?>> oldest = cache.values().iterator();
            Cached<?> entry = oldest.next();
            oldest.remove();
            forget(entry);
            remember(null, null, 0);
            if (entry.dirty) {
                write(entry);
            }
        }
    }

    @Override
    public void delete(Key key) {
        focus(key);
        forget(cache.remove(key));
        backing.put(bytesOf(key), null);
        grew(key, -lastSize);
        remember(key, null, 0);
    }

    @Override
    public List<String> names(Space space, ModelId model, String prefix, @Nullable String after, int limit) {
        byte[] first = bytesOf(new Key(space, model, prefix));
        byte[] next = after == null ? first : bytesOf(new Key(space, model, after + '\0'));
        // No text has this byte in UTF-8.
        byte[] beyond = Arrays.copyOf(first, first.length + 1);
        beyond[first.length] = (byte) 0xff;
        byte[] from = Arrays.compareUnsigned(first, next) < 0 ? next : first;
        return (Arrays.compareUnsigned(from, beyond) > 0 ? List.<byte[]>of() : backing.keys(from, beyond, limit))
                .stream().map(bytes -> requireNonNull(keyOf(bytes)).name()).toList();
    }
}
