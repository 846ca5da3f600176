package dev.trellis.service.task;

import dev.trellis.engine.Engine;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelDirectory;
import dev.trellis.engine.state.ModelId;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import org.apache.kafka.streams.processor.Cancellable;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.jspecify.annotations.Nullable;

/**
 * A partition's work that runs on a timer: deadlines, sharing what was learned, and clearing away deleted models.
 * Every punctuation costs a transaction, so the quick one runs only while there is something to do.
 */
public final class PeriodicWork {
    private static final Duration QUICK = Duration.ofMillis(200);
    private static final Duration SLOW = Duration.ofSeconds(3);
    private static final Duration SWEEP_BUDGET = Duration.ofMillis(150);

    private final ProcessingContext context;
    private final ModelDirectory models;
    private final Engine engine;
    private final DeadlineIndex deadlines;
    private final Clock clock;
    private final Executor runner;
    private final Cancellable slow;

    /** The models whose deadlines have passed but must wait. */
    private final Set<ModelId> waiting = new HashSet<>();

    private @Nullable Cancellable quick;

    /** The time that deadlines are measured in. */
    public interface Clock {
        /** Called once in each round of work. Deadlines up to the time that it returns may fire. */
        long advance(long wallTime);

        /** The furthest that the clock could have got by now. */
        default long upperBound(long wallTime) {
            return wallTime;
        }
    }

    /**
     * Schedules the work.
     *
     * @param runner runs each round at once on the calling thread, with whatever must surround it, such as a lock
     */
    public PeriodicWork(
            ProcessingContext context,
            ModelDirectory models,
            Engine engine,
            DeadlineIndex deadlines,
            Clock clock,
            Executor runner) {
        this.context = context;
        this.models = models;
        this.engine = engine;
        this.deadlines = deadlines;
        this.clock = clock;
        this.runner = runner;
        slow = context.schedule(SLOW, PunctuationType.WALL_CLOCK_TIME, this::run);
        hurry();
    }

    /** Starts the quick punctuator if the record that a handler just took has left work for it. */
    public void after(Handler handler) {
        if (quick == null && (handler.unshared() || isDeadlineNear(context.currentSystemTimeMs()))) {
            hurry();
        }
    }

    private boolean isDeadlineNear(long now) {
        return deadlines.earliest() <= clock.upperBound(now) + SLOW.toMillis();
    }

    private void hurry() {
        quick = context.schedule(QUICK, PunctuationType.WALL_CLOCK_TIME, this::run);
    }

    private void run(long now) {
        runner.execute(() -> tidy(now));
    }

    private void tidy(long now) {
        if (waiting.removeIf(model -> Engine.canExpire(models, model))) {
            deadlines.rewind();
        }
        long reached = clock.advance(now);
        deadlines.sweep(reached, SWEEP_BUDGET, (key, deadline) -> expire(key, deadline, reached));
        boolean busy = engine.tidy(models) || isDeadlineNear(now);
        if (busy && quick == null) {
            hurry();
        } else if (!busy && quick != null) {
            quick.cancel();
            quick = null;
        }
    }

    private boolean expire(KeyedStore.Key key, long deadline, long now) {
        boolean done = engine.expire(models, key, deadline, now);
        if (!done) {
            waiting.add(key.model());
        }
        return done;
    }

    /** Cancels the punctuators. Streams keeps them when it revives a task, and they would then use the old engine. */
    public void close() {
        slow.cancel();
        if (quick != null) {
            quick.cancel();
        }
    }
}
