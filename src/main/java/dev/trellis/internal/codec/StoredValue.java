package dev.trellis.internal.codec;

import dev.trellis.event.UserError;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The frame around every stored value: a format byte, the payload, and the payload's CRC-32C. The checksum tells a
 * newer release's value, which must stop this one, from stray bytes, which must not.
 *
 * <p>A value is written in the oldest format that can hold it. During a rolling upgrade, instances of the older release
 * can then read everything until a new feature is used.
 */
public final class StoredValue {
    public static final byte FIRST_FORMAT = 1;

    /** The newest format that this release reads. */
    public static final byte LAST_FORMAT = 2;

    private static final int FRAME = 1 + Integer.BYTES;

    private StoredValue() {}

    /** What a stored value holds, and the format that it is to be read in. */
    public record Payload(int format, ByteBuffer bytes) {}

    /** A value that a later release wrote. */
    public static final class TooNew extends UserError {
        private static final long serialVersionUID = 1;

        TooNew(int format) {
            super("found stored data in format " + format + ", but this release reads formats up to " + LAST_FORMAT
                    + "; it was left as it is. Run the newer release of Trellis that wrote it");
        }
    }

    /** Frames a payload whose layout is that of the first format. */
    public static byte[] seal(Packer payload) {
        return seal(payload, FIRST_FORMAT);
    }

    public static byte[] seal(Packer payload, int format) {
        int length = payload.size();
        ByteBuffer out = ByteBuffer.allocate(length + FRAME).put((byte) format).put(payload.written());
        byte[] bytes = out.array();
        out.putInt(checksum(bytes, length));
        return bytes;
    }

    /**
     * The payload, or null if Trellis did not write these bytes.
     *
     * @throws TooNew if a later release wrote them
     */
    public static @Nullable Payload open(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length <= FRAME) {
            return null;
        }
        int length = bytes.length - FRAME;
        int format = Byte.toUnsignedInt(bytes[0]);
        if (format < FIRST_FORMAT || ByteBuffer.wrap(bytes).getInt(1 + length) != checksum(bytes, length)) {
            return null;
        }
        if (format > LAST_FORMAT) {
            throw new TooNew(format);
        }
        return new Payload(format, ByteBuffer.wrap(bytes, 1, length).slice());
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 1, length);
        return (int) crc.getValue();
    }
}
