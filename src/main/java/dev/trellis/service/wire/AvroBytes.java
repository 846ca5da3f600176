package dev.trellis.service.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.internal.Limits;
import java.io.IOException;
import org.apache.avro.io.BinaryDecoder;

/**
 * Reads Avro's bytes and strings, and checks the claimed length before allocating it. Avro's own limit is a system
 * property, which would also bind the rest of an application that uses Trellis as a library.
 */
final class AvroBytes {
    private AvroBytes() {}

    static byte[] read(BinaryDecoder in) throws IOException {
        long length = in.readLong();
        if (length < 0 || length > Limits.RECORD_BYTES) {
            throw new IOException("a value claims a length of " + length + " bytes");
        }
        byte[] bytes = new byte[(int) length];
        in.readFixed(bytes);
        return bytes;
    }

    static String readText(BinaryDecoder in) throws IOException {
        return new String(read(in), UTF_8);
    }
}
