package dev.trellis.service.web;

import dev.trellis.service.metrics.Meters;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** This instance's throughput and latency, and the service's lag, over the last ten minutes. */
final class ThroughputSampler implements AutoCloseable {
    private static final int PERIOD_SECONDS = 2;
    private static final int KEPT = 300;

    private final Meters meters;
    private final ArrayDeque<Sample> samples = new ArrayDeque<>();
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private Meters.Totals last;
    private long lastAt = System.currentTimeMillis();

    /** Rates are by the second. The latency is a mean in milliseconds, and null if no record came. */
    record Sample(
            long time,
            double events,
            double results,
            double rejected,
            double lag,
            @Nullable Double latency) {}

    @SuppressWarnings("FutureReturnValueIgnored") // It runs until the timer is shut down.
    ThroughputSampler(Meters meters) {
        this.meters = meters;
        last = meters.totals();
        timer.scheduleWithFixedDelay(this::sample, PERIOD_SECONDS, PERIOD_SECONDS, TimeUnit.SECONDS);
    }

    private synchronized void sample() {
        Meters.Totals now = meters.totals();
        long time = System.currentTimeMillis();
        // A deleted model takes its counts with it, so a total may fall.
        DoubleUnaryOperator rate = more -> Math.max(0, more) * 1000 / Math.max(1, time - lastAt);
        samples.add(new Sample(
                time,
                rate.applyAsDouble(now.events() - last.events()),
                rate.applyAsDouble(now.results() - last.results()),
                rate.applyAsDouble(now.rejected() - last.rejected()),
                now.lag(),
                now.timed() > last.timed()
                        ? Math.max(0, now.millis() - last.millis()) / (now.timed() - last.timed())
                        : null));
        if (samples.size() > KEPT) {
            samples.remove();
        }
        last = now;
        lastAt = time;
    }

    synchronized List<Sample> samples() {
        return List.copyOf(samples);
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
