package dev.trellis.internal;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;

/**
 * The bound on what one record may cost, so that it ends well within its transaction. Work is counted in steps: a step
 * is one multiplication in a loop over an array, and anything else counts as so many steps as take the same time.
 */
public final class Work {
    /** The most steps for one record, which take some seconds. */
    public static final long LIMIT = 4_000_000_000L;

    /** The steps to write one byte of a result. */
    private static final long BYTE = 4;

    /** The bytes of a probability in a result, with its punctuation. */
    private static final long PROBABILITY_BYTES = 25;

    private Work() {}

    /** The steps to publish some probabilities, whose names have so many characters in all. */
    public static long toPublish(long probabilities, long characters) {
        return BYTE * (PROBABILITY_BYTES * probabilities + characters);
    }

    /** How many things of so many steps each fit the limit; at least one, and at most a batch's rows. */
    public static int fitting(double each) {
        return (int) Math.max(1, Math.min(Limits.BATCH_ROWS, LIMIT / (each + 1)));
    }

    /**
     * Refuses a record that would take more than the limit.
     *
     * @throws BadEvent if it would
     */
    public static void require(double steps, int rows) {
        if (steps > LIMIT) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    (rows == 1 ? "the event" : "the batch of " + rows + " rows") + " would take this model "
                            + (long) steps + " steps of work; the limit for a record is " + LIMIT + ". "
                            + (rows == 1
                                    ? "Turn off explain, or give the model fewer fields or a lower maxSymbols"
                                    : "Send at most " + fitting(steps / rows) + " rows at a time"));
        }
    }
}
