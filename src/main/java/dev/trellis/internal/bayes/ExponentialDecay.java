package dev.trellis.internal.bayes;

import dev.trellis.event.Event;
import java.time.Duration;
import java.util.function.DoubleConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Forgetting by half-life. Old counts are not made smaller at every event; new events weigh more, from a landmark in
 * time that moves now and then.
 */
public final class ExponentialDecay {
    private static final int MOST_DOUBLINGS = 32;
    private static final long YEAR_2000 = 946_684_800_000L;

    /** In milliseconds, or 0 if nothing fades. */
    private final double halfLife;

    private long landmark = Event.NO_TIME;
    private long latest = Event.NO_TIME;
    private double latestWeight = 1;

    ExponentialDecay(@Nullable Duration halfLife) {
        this.halfLife = halfLife == null ? 0 : (double) halfLife.toMillis();
    }

    /** The time of the latest thing learned, or {@link Event#NO_TIME} if nothing fades. */
    long latest() {
        return latest;
    }

    /** What one event of the latest time weighs. Smoothing is in this unit. */
    public double unit() {
        return latestWeight;
    }

    /** The weight of an event of this time. It may first have all counts scaled. */
    double weigh(long time, DoubleConsumer scale) {
        if (halfLife == 0 || time == Event.NO_TIME) {
            return latestWeight;
        }
        if (landmark == Event.NO_TIME) {
            landmark = time;
        } else if (doublings(time) > MOST_DOUBLINGS) {
            scale.accept(Math.pow(2, -doublings(time)));
            landmark = time;
        }
        double weight = Math.pow(2, doublings(time));
        if (time >= latest) {
            latest = time;
            latestWeight = weight;
        }
        return weight;
    }

    /** What an event of this time weighs against one of the latest time. */
    double share(long time) {
        return isEarlier(time) ? Math.pow(2, (time - latest) / halfLife) : 1;
    }

    /** Whether a time is from 1970 or soon after, and would be near the latest if it were in seconds. */
    boolean looksLikeSeconds(long time) {
        return isEarlier(time) && latest > YEAR_2000 && Math.abs(time * 1000.0 - latest) < latest / 2.0;
    }

    private boolean isEarlier(long time) {
        return time != Event.NO_TIME && time < latest;
    }

    private double doublings(long time) {
        return (time - landmark) / halfLife;
    }
}
