package dev.trellis.service.wire;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Plain JSON: no union wrappers, and bytes as Base64. */
final class JsonValueWriter implements ValueWriter {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final JsonGenerator out = Json.generator(bytes);

    @Override
    public void begin(Channel channel) throws IOException {
        bytes.reset();
        out.writeStartObject();
    }

    @Override
    public byte[] end() throws IOException {
        out.writeEndObject();
        out.flush();
        return bytes.toByteArray();
    }

    @Override
    public ValueWriter field(String name) throws IOException {
        return key(name);
    }

    @Override
    public boolean present(boolean present) throws IOException {
        if (!present) {
            out.writeNull();
        }
        return present;
    }

    @Override
    public void text(String value) throws IOException {
        out.writeString(value);
    }

    @Override
    public void integer(long value) throws IOException {
        out.writeNumber(value);
    }

    @Override
    public void number(double value) throws IOException {
        out.writeNumber(value);
    }

    @Override
    public void flag(boolean value) throws IOException {
        out.writeBoolean(value);
    }

    @Override
    public void bytes(byte[] value, int length) throws IOException {
        out.writeBinary(value, 0, length);
    }

    @Override
    public void cell(@Nullable Object value) throws IOException {
        out.writeObject(value);
    }

    @Override
    public void beginList(int size) throws IOException {
        out.writeStartArray();
    }

    @Override
    public void endList() throws IOException {
        out.writeEndArray();
    }

    @Override
    public void beginMap(int size) throws IOException {
        out.writeStartObject();
    }

    @Override
    public ValueWriter key(String key) throws IOException {
        out.writeFieldName(key);
        return this;
    }

    @Override
    public void endMap() throws IOException {
        out.writeEndObject();
    }

    @Override
    public void beginRecord() throws IOException {
        beginMap(0);
    }

    @Override
    public void endRecord() throws IOException {
        endMap();
    }
}
