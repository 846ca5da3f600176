package dev.trellis.internal.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A growing big-endian buffer for stored values, with the readers of its texts and arrays. */
public final class Packer {
    private ByteBuffer buffer;

    public Packer() {
        this(256);
    }

    public Packer(int expectedBytes) {
        buffer = ByteBuffer.allocate(expectedBytes);
    }

    /** The buffer itself, with room for this many more bytes. */
    public ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(Math.max(buffer.position() + bytes, 2 * buffer.capacity()))
                    .put(buffer.flip());
        }
        return buffer;
    }

    public int size() {
        return buffer.position();
    }

    public Packer clear() {
        buffer.clear();
        return this;
    }

    /** A view of what has been written. */
    public ByteBuffer written() {
        return buffer.duplicate().flip();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(buffer.array(), size());
    }

    public Packer putFlag(boolean value) {
        room(1).put((byte) (value ? 1 : 0));
        return this;
    }

    public Packer putInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public Packer putLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public Packer putDouble(double value) {
        room(Double.BYTES).putDouble(value);
        return this;
    }

    public Packer putDoubles(double[] values, int count) {
        ByteBuffer out = room(count * Double.BYTES);
        for (int i = 0; i < count; i++) {
            out.putDouble(values[i]);
        }
        return this;
    }

    public Packer putOptionalBytes(byte @Nullable [] bytes) {
        putInt(bytes == null ? -1 : bytes.length);
        if (bytes != null) {
            room(bytes.length).put(bytes);
        }
        return this;
    }

    public Packer putText(String text) {
        return putOptionalText(text);
    }

    public Packer putOptionalText(@Nullable String text) {
        return putOptionalBytes(text == null ? null : text.getBytes(UTF_8));
    }

    public Packer putTexts(List<String> texts) {
        putInt(texts.size());
        texts.forEach(this::putText);
        return this;
    }

    public static boolean flag(ByteBuffer in) {
        return in.get() != 0;
    }

    public static void doubles(ByteBuffer in, double[] into, int count) {
        for (int i = 0; i < count; i++) {
            into[i] = in.getDouble();
        }
    }

    public static byte @Nullable [] optionalBytes(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0) {
            return null;
        }
        if (length > in.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    public static @Nullable String optionalText(ByteBuffer in) {
        byte[] bytes = optionalBytes(in);
        return bytes == null ? null : new String(bytes, UTF_8);
    }

    public static String text(ByteBuffer in) {
        return requireNonNullElse(optionalText(in), "");
    }

    public static List<String> texts(ByteBuffer in) {
        List<String> texts = new ArrayList<>();
        for (int left = in.getInt(); left > 0; left--) {
            texts.add(text(in));
        }
        return texts;
    }
}
