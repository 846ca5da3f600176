package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import org.apache.avro.io.BinaryData;
import org.jspecify.annotations.Nullable;

/** Avro's binary encoding, behind a header. It writes straight into one buffer, which an encoder on a stream cannot. */
final class AvroValueWriter implements ValueWriter {
    /** The most bytes that a number takes. */
    private static final int NUMBER_BYTES = 10;

    private final Framing framing;
    private final Map<Channel, byte[]> headers = new EnumMap<>(Channel.class);
    private byte[] buffer = new byte[1024];
    private int at;

    AvroValueWriter(Framing framing) {
        this.framing = framing;
    }

    private void makeRoom(int bytes) {
        if (at + bytes > buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * (at + bytes));
        }
    }

    private void raw(byte[] bytes, int length) {
        makeRoom(length);
        System.arraycopy(bytes, 0, buffer, at, length);
        at += length;
    }

    @Override
    public void begin(Channel channel) {
        byte[] header = headers.computeIfAbsent(channel, framing::header);
        at = 0;
        raw(header, header.length);
    }

    @Override
    public byte[] end() {
        return Arrays.copyOf(buffer, at);
    }

    @Override
    public ValueWriter field(String name) {
        return this;
    }

    @Override
    public boolean present(boolean present) {
        integer(present ? 1 : 0);
        return present;
    }

    @Override
    public void text(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        bytes(bytes, bytes.length);
    }

    @Override
    public void integer(long value) {
        makeRoom(NUMBER_BYTES);
        at += BinaryData.encodeLong(value, buffer, at);
    }

    @Override
    public void number(double value) {
        makeRoom(NUMBER_BYTES);
        at += BinaryData.encodeDouble(value, buffer, at);
    }

    @Override
    public void flag(boolean value) {
        makeRoom(1);
        at += BinaryData.encodeBoolean(value, buffer, at);
    }

    @Override
    public void bytes(byte[] value, int length) {
        integer(length);
        raw(value, length);
    }

    @Override
    public void cell(@Nullable Object value) {
        if (value == null) {
            integer(0);
        } else if (value instanceof Boolean flag) {
            integer(1);
            flag(flag);
        } else if (value instanceof Long whole) {
            integer(2);
            integer(whole);
        } else if (value instanceof Number number) {
            integer(3);
            number(number.doubleValue());
        } else {
            integer(4);
            text(value.toString());
        }
    }

    /** All items go in one block, and an empty block ends the list. */
    @Override
    public void beginList(int size) {
        if (size > 0) {
            integer(size);
        }
    }

    @Override
    public void endList() {
        integer(0);
    }

    @Override
    public void beginMap(int size) {
        beginList(size);
    }

    @Override
    public ValueWriter key(String key) {
        text(key);
        return this;
    }

    @Override
    public void endMap() {
        endList();
    }
}
