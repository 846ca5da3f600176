package dev.trellis.event;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The frame around every stored value: a version byte, the payload, and the payload's CRC-32C. The checksum tells a
 * newer release's value, which must stop this one, from stray bytes, which must not.
 */
public final class Stored {
    /** The format that this release writes. */
    public static final byte VERSION = 1;

    private static final int FRAME = 1 + Integer.BYTES;

    private Stored() {}

    /** A value that a later release wrote. */
    public static final class TooNew extends UserError {
        private static final long serialVersionUID = 1;

        TooNew(int version) {
            super("found stored data in format " + version + ", but this release reads formats up to " + VERSION
                    + "; it was left as it is. Run the newer release of Trellis that wrote it");
        }
    }

    public static byte[] seal(Packer payload) {
        return seal(payload.written());
    }

    public static byte[] seal(ByteBuffer payload) {
        int length = payload.remaining();
        ByteBuffer out = ByteBuffer.allocate(length + FRAME).put(VERSION).put(payload);
        byte[] bytes = out.array();
        out.putInt(checksum(bytes, length));
        return bytes;
    }

    /**
     * The payload, or null if Trellis did not write these bytes.
     *
     * @throws TooNew if a later release wrote them
     */
    public static @Nullable ByteBuffer open(byte @Nullable [] bytes) {
        if (bytes == null || bytes.length <= FRAME) {
            return null;
        }
        int length = bytes.length - FRAME;
        if (bytes[0] == 0 || ByteBuffer.wrap(bytes).getInt(1 + length) != checksum(bytes, length)) {
            return null;
        }
        if (bytes[0] != VERSION) {
            throw new TooNew(Byte.toUnsignedInt(bytes[0]));
        }
        return ByteBuffer.wrap(bytes, 1, length).slice();
    }

    private static int checksum(byte[] bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes, 1, length);
        return (int) crc.getValue();
    }
}
