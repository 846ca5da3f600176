package dev.trellis.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.EnumMap;
import java.util.Map;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Avro's binary encoding, behind a header. */
final class AvroValueWriter implements ValueWriter {
    private final Framing framing;
    private final Map<Channel, byte[]> headers = new EnumMap<>(Channel.class);
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);

    AvroValueWriter(Framing framing) {
        this.framing = framing;
    }

    @Override
    public void begin(Channel channel) throws IOException {
        bytes.reset();
        out.writeFixed(headers.computeIfAbsent(channel, framing::header));
    }

    @Override
    public byte[] end() throws IOException {
        out.flush();
        return bytes.toByteArray();
    }

    @Override
    public ValueWriter field(String name) {
        return this;
    }

    @Override
    public boolean present(boolean present) throws IOException {
        out.writeIndex(present ? 1 : 0);
        return present;
    }

    @Override
    public void text(String value) throws IOException {
        out.writeString(value);
    }

    @Override
    public void integer(long value) throws IOException {
        out.writeLong(value);
    }

    @Override
    public void number(double value) throws IOException {
        out.writeDouble(value);
    }

    @Override
    public void flag(boolean value) throws IOException {
        out.writeBoolean(value);
    }

    @Override
    public void bytes(byte[] value, int length) throws IOException {
        out.writeBytes(value, 0, length);
    }

    @Override
    public void cell(@Nullable Object value) throws IOException {
        if (value == null) {
            out.writeIndex(0);
        } else if (value instanceof Boolean flag) {
            out.writeIndex(1);
            flag(flag);
        } else if (value instanceof Long whole) {
            out.writeIndex(2);
            integer(whole);
        } else if (value instanceof Number number) {
            out.writeIndex(3);
            number(number.doubleValue());
        } else {
            out.writeIndex(4);
            text(value.toString());
        }
    }

    @Override
    public void beginList(int size) throws IOException {
        out.setItemCount(size);
    }

    @Override
    public void endList() throws IOException {
        out.writeArrayEnd();
    }

    @Override
    public void beginMap(int size) throws IOException {
        out.setItemCount(size);
    }

    @Override
    public ValueWriter key(String key) throws IOException {
        text(key);
        return this;
    }

    @Override
    public void endMap() throws IOException {
        out.writeMapEnd();
    }
}
