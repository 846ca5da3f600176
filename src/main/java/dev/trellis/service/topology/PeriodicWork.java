package dev.trellis.service.topology;

import dev.trellis.engine.Engine;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.service.metrics.PartitionMetrics;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.jspecify.annotations.Nullable;

/**
 * A partition's work that no record sets off: deadlines, sharing what was learned, and clearing away deleted models.
 * Every punctuation costs a transaction, so the quick one runs only while there is something to do.
 */
final class PeriodicWork {
    private static final Duration QUICK = Duration.ofMillis(200);
    private static final Duration SLOW = Duration.ofSeconds(3);
    private static final Duration SWEEP_BUDGET = Duration.ofMillis(150);

    private final ProcessorContext<byte[], byte[]> context;
    private final TopologyContext wiring;
    private final Engine engine;
    private final DeadlineIndex deadlines;
    private final PartitionMetrics metrics;
    private final Lock lock;
    private final Cancellable slow;

    /** The models whose deadlines have passed but must wait. */
    private final Set<ModelId> waiting = new HashSet<>();

    private @Nullable Cancellable quick;

    PeriodicWork(
            ProcessorContext<byte[], byte[]> context,
            TopologyContext wiring,
            Engine engine,
            DeadlineIndex deadlines,
            PartitionMetrics metrics,
            Lock lock) {
        this.lock = lock;
        this.context = context;
        this.wiring = wiring;
        this.engine = engine;
        this.deadlines = deadlines;
        this.metrics = metrics;
        slow = context.schedule(SLOW, PunctuationType.WALL_CLOCK_TIME, this::run);
        hurry();
    }

    /** A handler has just taken a record. */
    void after(Handler handler) {
        if (quick == null && (handler.unshared() || isDeadlineNear(context.currentSystemTimeMs()))) {
            hurry();
        }
    }

    private boolean isDeadlineNear(long now) {
        return deadlines.earliest() <= now + SLOW.toMillis();
    }

    private void hurry() {
        quick = context.schedule(QUICK, PunctuationType.WALL_CLOCK_TIME, this::run);
    }

    private void run(long now) {
        lock.lock();
        try {
            tidy(now);
        } finally {
            lock.unlock();
        }
    }

    private void tidy(long now) {
        if (waiting.removeIf(model -> Engine.canExpire(wiring.models(), model))) {
            deadlines.rewind();
        }
        long drained = wiring.drainedUntil().getAsLong();
        deadlines.sweep(drained, SWEEP_BUDGET, (key, deadline) -> expire(key, deadline, drained));
        boolean busy = engine.tidy(wiring.models()) || isDeadlineNear(now);
        metrics.retain(engine.modelNames());
        if (busy && quick == null) {
            hurry();
        } else if (!busy && quick != null) {
            quick.cancel();
            quick = null;
        }
    }

    private boolean expire(KeyedStore.Key key, long deadline, long now) {
        boolean done = engine.expire(wiring.models(), key, deadline, now);
        if (!done) {
            waiting.add(key.model());
        }
        return done;
    }

    /** Streams keeps the punctuators of a task that it revives, and these would go on with the state of before. */
    void close() {
        slow.cancel();
        if (quick != null) {
            quick.cancel();
        }
    }
}
