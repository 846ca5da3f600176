package dev.trellis.engine.state;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The port to one partition's keyed state. What is put takes effect together with the event that caused it. */
public interface KeyedStore {
    /** What a value is for. The code is part of every stored key. */
    enum Space {
        SEQUENCE('s'),
        STATE_NAMES('n'),
        KEPT_EVENT('k'),
        TALLY('t'),
        JOURNAL('j'),
        STEPS('p'),
        STATUS('u');

        public final byte code;

        Space(char code) {
            this.code = (byte) code;
        }

        /** Whether its bytes count as a model's state. Measuring a journal or an index would cost a read for every write. */
        public boolean measured() {
            return this != STEPS && this != JOURNAL && this != STATUS;
        }
    }

    record Key(Space space, ModelId model, String name) {}

    /** How a value is stored. A store may return the cached object itself, without going through bytes. */
    interface Codec<T> {
        Class<T> type();

        void write(T value, Packer out);

        /** The oldest stored format that can hold a value, which is the one that {@link #write} uses. */
        default int format(T value) {
            return StoredValue.FIRST_FORMAT;
        }

        T read(ByteBuffer in, int format);

        /** Roughly the bytes of heap that the object holds, or 0 if it is not worth keeping as an object. */
        default int footprint(T value) {
            return 0;
        }
    }

    /** The codec for raw bytes, with their format number. */
    Codec<StoredValue.Payload> BYTES = new Codec<>() {
        @Override
        public Class<StoredValue.Payload> type() {
            return StoredValue.Payload.class;
        }

        @Override
        public void write(StoredValue.Payload value, Packer out) {
            out.room(value.bytes().remaining()).put(value.bytes().duplicate());
        }

        @Override
        public int format(StoredValue.Payload value) {
            return value.format();
        }

        @Override
        public StoredValue.Payload read(ByteBuffer in, int format) {
            return new StoredValue.Payload(format, in);
        }
    };

    <T> @Nullable T get(Key key, Codec<T> codec);

    <T> void put(Key key, T value, Codec<T> codec);

    /** Puts bytes whose layout is that of the first format. */
    default void put(Key key, Packer value) {
        put(key, new StoredValue.Payload(StoredValue.FIRST_FORMAT, value.written()), BYTES);
    }

    /**
     * Keeps a value for {@link #get}, but need not store it before {@link #flush}. Until then, the caller must
     * have stored enough to rebuild it, such as a journal entry.
     *
     * @return whether what was stored had been up to date until now
     */
    <T> boolean defer(Key key, T value, Codec<T> codec);

    /** Stores a deferred value, if it has not been stored since. */
    void flush(Key key);

    void delete(Key key);

    /** The names of a model's values that begin with a prefix, in order, up to a limit. */
    default List<String> names(Space space, ModelId model, String prefix, int limit) {
        return names(space, model, prefix, null, limit);
    }

    /** The same, from the first name that comes after another. The order is that of the names' bytes in UTF-8. */
    List<String> names(Space space, ModelId model, String prefix, @Nullable String after, int limit);
}
