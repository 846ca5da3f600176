package dev.trellis.internal.format;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** Unpacks input that is gzipped, which its first bytes tell. Each fault is a {@link ZipException} worded for a user. */
public final class Gzip {
    private static final byte[] MAGIC = {0x1f, (byte) 0x8b};
    private static final int BUFFER_BYTES = 1 << 16;

    private Gzip() {}

    /** A file's name as it would be unpacked, whose ending tells the format. */
    public static String plainName(String name) {
        return name.replaceFirst("(?i)\\.gz$", "");
    }

    public static InputStream unpack(InputStream in) throws IOException {
        return unpack(in, Long.MAX_VALUE);
    }

    /** The unpacked bytes, which may not pass a limit; or the same bytes if they are not gzipped. */
    public static InputStream unpack(InputStream in, long limit) throws IOException {
        PushbackInputStream bytes = new PushbackInputStream(in, MAGIC.length);
        byte[] start = bytes.readNBytes(MAGIC.length);
        bytes.unread(start);
        try {
            return Arrays.equals(start, MAGIC) ? new Unpacked(bytes, limit) : bytes;
        } catch (EOFException | ZipException e) {
            throw explained(e);
        }
    }

    private static ZipException explained(IOException fault) {
        return new ZipException(
                fault instanceof EOFException
                        ? "the gzip file is cut short; copy or download it again"
                        : "the gzip file is damaged (" + fault.getMessage() + ")");
    }

    private static final class Unpacked extends InputStream {
        private final InputStream gzip;
        private final long limit;
        private long total;

        Unpacked(InputStream packed, long limit) throws IOException {
            gzip = new GZIPInputStream(new AlwaysAvailable(packed), BUFFER_BYTES);
            this.limit = limit;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count;
            try {
                count = gzip.read(into, offset, length);
            } catch (EOFException | ZipException e) {
                throw explained(e);
            }
            total += Math.max(count, 0);
            if (total > limit) {
                throw new ZipException("unpacked, it is larger than the limit of " + (limit >> 20) + " MiB");
            }
            return count;
        }

        @Override
        public void close() throws IOException {
            gzip.close();
        }
    }

    /** Java looks for a further gzip member only if bytes are available, and so would drop the rest of a slow pipe. */
    private static final class AlwaysAvailable extends PushbackInputStream {
        AlwaysAvailable(InputStream in) {
            super(in);
        }

        @Override
        public int available() {
            return 1;
        }
    }
}
