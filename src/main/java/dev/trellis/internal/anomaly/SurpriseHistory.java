package dev.trellis.internal.anomaly;

import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What one key keeps of its past: each signal's record, in multiples of the model's limit. Its size is fixed.
 *
 * <p>Records move only between blocks of events. If they moved at once, they would keep pace with a gradual rise and hide it.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box its numbers, for every key.
public final class SurpriseHistory {
    private static final int BLOCK = 64;

    /** A record fades by the factor e in about 16,000 events, until it is back at the model's limit. */
    private static final float FADING = 1 - BLOCK / 16_000f;

    /** One block at most doubles a record, so that a wild reading does not blind its key. */
    private static final float MOST_GROWTH = 2;

    /** An incident ends after so many ordinary events in a row. */
    private static final int QUIET_EVENTS = 50;

    /** For so many blocks after a lasting change, the records have seen too little of it to be trusted. */
    private static final int SETTLING_BLOCKS = 16;

    /** A change is lasting if the drift's record has grown by this factor, and the drift is still as far beyond it. */
    private static final double OUTRUN = MOST_GROWTH * MOST_GROWTH;

    /** While they settle, the records count as so many times higher. */
    private static final double SETTLING_MARGIN = 1.5;

    /** A gap is long if it is more than so many times the key's usual one. */
    private static final double LONG_GAP = 4;

    private static final int GAP_SPAN = 8;

    // Where the records begin, and the peaks of the present block. A peak within the model's limit counts as 0.
    private static final int RECORDS = 0;
    private static final int PEAKS = Signal.COUNT;

    private final float[] levels = new float[2 * Signal.COUNT];

    // The moving averages of surprise, less the model's mean.
    float burst;
    float drift;
    float calm;

    /** In milliseconds, or 0 until it is known. */
    private float usualGap;

    private byte inBlock;
    private byte untilSettled;

    /** How many more ordinary events end the incident that has had its alert; 0 if there is none. */
    private byte untilQuiet;

    SurpriseHistory() {
        Arrays.fill(levels, RECORDS, PEAKS, 1);
    }

    /** Notes a signal's value, and returns it as a multiple of the record, or 0 if it is below that. */
    double compare(Signal signal, double value) {
        // No record is below the model's limit, so most events stop here.
        return value > 1 ? compareBeyondLimit(signal.ordinal(), value) : 0;
    }

    private double compareBeyondLimit(int index, double value) {
        if (value > levels[PEAKS + index]) {
            levels[PEAKS + index] = (float) value;
        }
        return value > levels[RECORDS + index] ? value / levels[RECORDS + index] : 0;
    }

    /** What a multiple of a record is multiplied by. */
    double trust() {
        return untilSettled > 0 ? 1 / SETTLING_MARGIN : 1;
    }

    double record(Signal signal) {
        return levels[RECORDS + signal.ordinal()];
    }

    /** Notes the gap into an event, and tells whether it is long for this key. */
    boolean isLong(double gap, double modelGap) {
        double usual = usualGap > 0 ? usualGap : modelGap;
        usualGap = (float) (usual + (Math.min(gap, LONG_GAP * usual) - usual) / GAP_SPAN);
        return gap > LONG_GAP * Math.max(usual, modelGap);
    }

    /** Ends an event, and tells whether it is the first of its incident to be alarming. */
    boolean advance(boolean unusual, boolean alarming) {
        if (++inBlock == BLOCK) {
            inBlock = 0;
            settle();
            moveRecords();
        }
        boolean alerted = untilQuiet > 0;
        if (alarming || (alerted && unusual)) {
            untilQuiet = (byte) QUIET_EVENTS;
        } else if (alerted) {
            untilQuiet--;
        }
        return alarming && !alerted;
    }

    /** Settling begins with a drift that the record cannot follow, and ends early if the key returns to its model. */
    private void settle() {
        double peak = levels[PEAKS + Signal.DRIFT.ordinal()];
        double record = record(Signal.DRIFT);
        if (record >= OUTRUN && peak > OUTRUN * record) {
            untilSettled = (byte) SETTLING_BLOCKS;
        } else {
            untilSettled = (byte) (peak < 1 ? 0 : Math.max(0, untilSettled - 1));
        }
    }

    /** A record rises only halfway to a peak, geometrically, so that what happens a second time can still raise an alert. */
    private void moveRecords() {
        for (int index = 0; index < Signal.COUNT; index++) {
            double record = levels[RECORDS + index];
            double peak = levels[PEAKS + index];
            double moved = peak > record
                    ? Math.min(Math.sqrt(record * peak), MOST_GROWTH * record)
                    : Math.max(peak, FADING * record);
            levels[RECORDS + index] = (float) Math.max(1, Math.min(moved, AnomalyDetector.LARGEST));
            levels[PEAKS + index] = 0;
        }
    }

    public void write(Packer out) {
        ByteBuffer buffer = out.room((levels.length + 4) * Float.BYTES + 3);
        for (float level : levels) {
            buffer.putFloat(level);
        }
        buffer.putFloat(burst)
                .putFloat(drift)
                .putFloat(calm)
                .putFloat(usualGap)
                .put(inBlock)
                .put(untilSettled)
                .put(untilQuiet);
    }

    public static SurpriseHistory read(ByteBuffer in) {
        SurpriseHistory history = new SurpriseHistory();
        for (int i = 0; i < history.levels.length; i++) {
            history.levels[i] = in.getFloat();
        }
        history.burst = in.getFloat();
        history.drift = in.getFloat();
        history.calm = in.getFloat();
        history.usualGap = in.getFloat();
        history.inBlock = in.get();
        history.untilSettled = in.get();
        history.untilQuiet = in.get();
        return history;
    }

    /** Roughly its bytes of heap. */
    public int footprint() {
        return 104;
    }
}
