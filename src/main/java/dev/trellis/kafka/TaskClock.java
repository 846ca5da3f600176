package dev.trellis.kafka;

import dev.trellis.engine.state.Deadlines;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.service.task.DeadlineIndex;
import dev.trellis.service.task.PeriodicWork;
import dev.trellis.service.task.StoreBacking;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * The clock of a task's deadlines: the sum of all its {@link WaitingTime}, in milliseconds. It is stored with the state,
 * so it stands still while the task is not running.
 */
final class TaskClock implements PeriodicWork.Clock {
    /** No key of the engine begins with a zero byte. */
    private static final byte[] KEY = {0, 'c'};

    private final ProcessingContext context;
    private final StoreBacking store;
    private final DeadlineIndex deadlines;
    private final WaitingTime waiting;
    private long time;
    private long streamTime;
    private boolean silent = true;

    TaskClock(ProcessingContext context, StoreBacking store, DeadlineIndex deadlines) {
        this.context = context;
        this.store = store;
        this.deadlines = deadlines;
        waiting = new WaitingTime(context.currentSystemTimeMs(), System.nanoTime());
        StoredValue.Payload stored = StoredValue.open(store.get(KEY));
        time = stored == null ? 0 : stored.bytes().getLong();
        streamTime = context.currentStreamTimeMs();
    }

    /** Notes that the task has handled a record. */
    void record(long timestamp, long wallTime) {
        waiting.record(timestamp, wallTime);
        streamTime = context.currentStreamTimeMs();
        silent = false;
    }

    @Override
    public long advance(long wallTime) {
        if (context.currentStreamTimeMs() != streamTime) {
            // An earlier step of the topology has filtered records out. They still show whether the task is behind.
            record(context.currentStreamTimeMs(), wallTime);
        }
        long counted = waiting.tick(wallTime, System.nanoTime());
        if (counted > 0 && deadlines.earliest() != Deadlines.NEVER) {
            time += counted;
            store.put(KEY, StoredValue.seal(new Packer().putLong(time)));
            if (silent) {
                // Silence may mean that the brokers are out of reach. Committing the write then blocks this thread,
                // and the next tick sees a stall.
                context.commit();
            }
        }
        silent = true;
        return time;
    }

    @Override
    public long upperBound(long wallTime) {
        return time + waiting.pending(wallTime);
    }
}
