package dev.trellis.service.wire;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;

/** Writes beliefs with Avro's own encoder, which it reuses, to compare {@link AvroValueWriter} with. */
final class EncoderValueWriter implements ValueWriter {
    private final byte[] header = Framing.SINGLE_OBJECT.header(Channel.BELIEFS);
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream(1024);
    private final BinaryEncoder out;

    EncoderValueWriter(boolean direct) {
        out = direct
                ? EncoderFactory.get().directBinaryEncoder(bytes, null)
                : EncoderFactory.get().binaryEncoder(bytes, null);
    }

    @Override
    public void begin(Channel channel) throws IOException {
        bytes.reset();
        out.writeFixed(header);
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
    public void cell(Object value) {
        throw new UnsupportedOperationException("a belief has no cells");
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
        out.writeString(key);
        return this;
    }

    @Override
    public void endMap() throws IOException {
        out.writeMapEnd();
    }
}
