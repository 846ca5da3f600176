package dev.trellis.internal.hmm;

import dev.trellis.event.Distribution;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.Work;
import dev.trellis.internal.math.Matrices;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Looks a fixed number of steps ahead. Where stepping there for every belief would be slow, it multiplies by a power
 * of the transition matrix, which is computed once. Which way is taken depends on the model alone, so a replay gives
 * the same bits. One thread at a time may use it.
 */
public final class Forecast {
    /** Stepping is fast enough up to so many multiplications. */
    private static final long QUICK = 1_000_000;

    private final int steps;
    private final int size;
    private final long stepping;
    private final boolean byPower;
    private double @Nullable [][] power;

    /**
     * Prepares for a model's decoders.
     *
     * @param fixed whether its transitions stay as they are
     */
    public Forecast(Hmm hmm, int steps, boolean fixed) {
        this.steps = steps;
        size = hmm.size();
        stepping = steps * hmm.moves().work();
        int products = Integer.SIZE - Integer.numberOfLeadingZeros(steps) + Integer.bitCount(steps) - 2;
        byPower = fixed && stepping > Math.max(QUICK, (long) size * size) && products * Math.pow(size, 3) <= Work.LIMIT;
    }

    /** The {@link Work} of one forecast. */
    public long work() {
        return byPower ? (long) size * size : stepping;
    }

    /** The most probable few states. */
    public Distribution of(Decoder decoder, int count) {
        if (!byPower) {
            return decoder.forecast(steps, count);
        }
        if (power == null) {
            power = new MatrixPowers(Matrices.padded(decoder.hmm().moves().matrix)).times(null, steps);
        }
        double[] now = new double[size];
        Arrays.setAll(now, decoder::probability);
        return Distribution.top(decoder.hmm().states(), Matrices.times(now, power), count);
    }
}
