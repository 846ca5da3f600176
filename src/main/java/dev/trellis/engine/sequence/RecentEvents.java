package dev.trellis.engine.sequence;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Row;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The fingerprints of a key's latest events that had an id, by which a resent one is known. It is immutable. */
final class RecentEvents {
    static final RecentEvents NONE = new RecentEvents(new long[0]);

    /** How many are kept, besides one for each event that is held. */
    static final int KEPT = 32;

    private final long[] fingerprints;

    private RecentEvents(long[] fingerprints) {
        this.fingerprints = fingerprints;
    }

    /** It covers the time and the values too, because devices reuse ids, as when a counter starts again. */
    static long fingerprint(String id, long time, Row row) {
        long hash = HashCommon.murmurHash3(time ^ id.length());
        for (int i = 0; i < id.length(); i++) {
            hash = HashCommon.murmurHash3(hash + id.charAt(i));
        }
        for (double value : row.numbers()) {
            hash = HashCommon.murmurHash3(hash + Double.doubleToLongBits(value));
        }
        return hash;
    }

    boolean contains(long fingerprint) {
        return LongArrayList.wrap(fingerprints).contains(fingerprint);
    }

    RecentEvents plus(long fingerprint, int held) {
        int dropped = Math.max(0, fingerprints.length + 1 - KEPT - held);
        long[] latest = Arrays.copyOfRange(fingerprints, dropped, fingerprints.length + 1);
        latest[latest.length - 1] = fingerprint;
        return new RecentEvents(latest);
    }

    int bytes() {
        return Long.BYTES * fingerprints.length;
    }

    void write(Packer out) {
        out.putInt(fingerprints.length);
        Arrays.stream(fingerprints).forEach(out::putLong);
    }

    static RecentEvents read(ByteBuffer in) {
        long[] fingerprints = new long[in.getInt()];
        Arrays.setAll(fingerprints, i -> in.getLong());
        return fingerprints.length == 0 ? NONE : new RecentEvents(fingerprints);
    }
}
