package dev.trellis.internal.anomaly;

import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;

/** What one key keeps of its past surprise. Its size is fixed. */
public final class SurpriseHistory {
    long quiet;
    private long count;
    private double mean;
    private double squares;

    SurpriseHistory() {}

    /** Returns by how many standard deviations a surprise exceeds the earlier ones. */
    double add(double surprise) {
        double excess = surprise - mean;
        double score = squares > 0 ? excess / Math.sqrt(squares / count) : 0;
        mean += excess / ++count;
        squares += excess * (surprise - mean);
        return score;
    }

    public void write(Packer out) {
        out.putLong(quiet).putLong(count).putDouble(mean).putDouble(squares);
    }

    public static SurpriseHistory read(ByteBuffer in) {
        SurpriseHistory history = new SurpriseHistory();
        history.quiet = in.getLong();
        history.count = in.getLong();
        history.mean = in.getDouble();
        history.squares = in.getDouble();
        return history;
    }

    /** Roughly its bytes of heap. */
    public int footprint() {
        return 48;
    }
}
