package dev.trellis.files.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.engine.event.Result;
import dev.trellis.files.read.EventRow;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Rows that wait in input order until their states are decided. */
final class WaitingRows implements AutoCloseable {
    // A slot: these fields, then one probability for each smoothed state, then the kept numbers, then the key.
    private static final int LINE = 0;
    private static final int NEXT = 8;
    private static final int INDEX = 16;
    private static final int TIME = 24;
    private static final int PROBABILITY = 32;
    private static final int LOG_LIKELIHOOD = 40;
    private static final int SURPRISE = 48;
    private static final int FILTERED = 56;
    private static final int DECODED = 58;
    private static final int LABEL = 60;
    private static final int KEY_LENGTH = 62;
    private static final int STATUS = 64;
    private static final int SMOOTHED = 65;

    private static final byte WAITING = 0;
    private static final byte REFUSED = 1;
    private static final byte EXACT = 2;
    private static final byte FORCED = 3;

    private final Spool spool = new Spool();
    private final int smoothedStates;
    private final int keptNumbers;

    WaitingRows(int smoothedStates, int keptNumbers) {
        this.smoothedStates = smoothedStates;
        this.keptNumbers = keptNumbers;
    }

    /** Reserves a row's place and returns its slot. */
    long add(EventRow row, int label) {
        byte[] key = row.key().getBytes(UTF_8);
        long slot = spool.add(keyStart() + key.length);
        int at = Spool.offset(slot);
        spool.buffer(slot)
                .putLong(at + LINE, row.line())
                .putShort(at + LABEL, (short) label)
                .putShort(at + KEY_LENGTH, (short) key.length)
                .put(at + keyStart(), key);
        return slot;
    }

    private int keptStart() {
        return SMOOTHED + smoothedStates * Double.BYTES;
    }

    private int keyStart() {
        return keptStart() + keptNumbers * Double.BYTES;
    }

    int label(long slot) {
        return spool.buffer(slot).getShort(Spool.offset(slot) + LABEL);
    }

    /** Drops a row and returns its line. */
    long refuse(long slot) {
        return spool.buffer(slot).put(Spool.offset(slot) + STATUS, REFUSED).getLong(Spool.offset(slot) + LINE);
    }

    void believe(long slot, Result.Belief belief, int state) {
        int at = Spool.offset(slot);
        spool.buffer(slot)
                .putLong(at + INDEX, belief.index())
                .putLong(at + TIME, belief.time())
                .putShort(at + FILTERED, (short) state)
                .putDouble(at + PROBABILITY, belief.probability())
                .putDouble(at + LOG_LIKELIHOOD, belief.logLikelihood())
                .putDouble(at + SURPRISE, belief.surprise());
    }

    /** Notes which row comes next in the same sequence. */
    void link(long slot, long next) {
        spool.buffer(slot).putLong(Spool.offset(slot) + NEXT, next);
    }

    /** Gives a row its state, and returns the next of its sequence, or 0. */
    long decide(long slot, int state, boolean exact) {
        int at = Spool.offset(slot);
        return spool.buffer(slot)
                .putShort(at + DECODED, (short) state)
                .put(at + STATUS, exact ? EXACT : FORCED)
                .getLong(at + NEXT);
    }

    void smooth(long slot, double[] probabilities) {
        putNumbers(slot, SMOOTHED, probabilities, smoothedStates);
    }

    void keep(long slot, double[] numbers) {
        putNumbers(slot, keptStart(), numbers, keptNumbers);
    }

    private void putNumbers(long slot, int start, double[] numbers, int count) {
        for (int i = 0; i < count; i++) {
            spool.buffer(slot).putDouble(Spool.offset(slot) + start + i * Double.BYTES, numbers[i]);
        }
    }

    private static double[] numbers(ByteBuffer in, int start, int count) {
        double[] numbers = new double[count];
        Arrays.setAll(numbers, i -> in.getDouble(start + i * Double.BYTES));
        return numbers;
    }

    /** Removes the decided rows at the front, and passes each to the action. */
    void drain(Consumer<DecodedRow> action) {
        for (; !spool.isEmpty(); spool.removeFirst()) {
            long slot = spool.first();
            byte status = spool.buffer(slot).get(Spool.offset(slot) + STATUS);
            if (status == WAITING) {
                return;
            }
            if (status != REFUSED) {
                action.accept(read(spool.buffer(slot), Spool.offset(slot)));
            }
        }
    }

    /** The key of the first row, or null if none waits. */
    @Nullable
    String firstKey() {
        return spool.isEmpty() ? null : key(spool.buffer(spool.first()), Spool.offset(spool.first()));
    }

    private DecodedRow read(ByteBuffer in, int at) {
        return new DecodedRow(
                key(in, at),
                in.getLong(at + INDEX),
                in.getLong(at + TIME),
                in.getShort(at + DECODED),
                in.get(at + STATUS) == EXACT,
                in.getShort(at + FILTERED),
                in.getDouble(at + PROBABILITY),
                in.getDouble(at + LOG_LIKELIHOOD),
                in.getDouble(at + SURPRISE),
                in.getShort(at + LABEL),
                numbers(in, at + SMOOTHED, smoothedStates),
                numbers(in, at + keptStart(), keptNumbers));
    }

    private String key(ByteBuffer in, int at) {
        byte[] key = new byte[in.getShort(at + KEY_LENGTH)];
        in.get(at + keyStart(), key);
        return new String(key, UTF_8);
    }

    @Override
    public void close() {
        spool.close();
    }
}
