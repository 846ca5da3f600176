package dev.trellis.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Engine;
import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.service.task.DeadlineIndex;
import dev.trellis.service.task.PeriodicWork;
import dev.trellis.service.task.StoreBacking;
import dev.trellis.service.wire.ValueReader;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Gives one task's records to the engine, and rejects those that it cannot use. */
final class TaskProcessor<V> implements Processor<String, V, String, SpecificRecord> {
    /** The heap that a task may use for recently used keys. */
    private static final long CACHE_BYTES = 16 << 20;

    private final Deployment deployment;
    private final EventMapper<V> mapper;
    private @Nullable Task task;

    TaskProcessor(Deployment deployment, EventFunctions<V> functions) {
        this.deployment = deployment;
        mapper = new EventMapper<>(functions);
    }

    @Override
    public void init(ProcessorContext<String, SpecificRecord> context) {
        close();
        task = new Task(context);
    }

    @Override
    public void process(Record<String, V> record) {
        requireNonNull(task).process(record);
    }

    @Override
    public void close() {
        if (task != null) {
            task.periodicWork.close();
            task.engine.close();
            task = null;
        }
    }

    /** The task's objects on the heap. A revived task gets new ones, so none outlives an aborted transaction. */
    private final class Task {
        private final ProcessorContext<String, SpecificRecord> context;
        private final Origins origins = new Origins();
        private final ResultForwarder results;
        private final Engine engine;
        private final TaskClock clock;
        private final PeriodicWork periodicWork;

        Task(ProcessorContext<String, SpecificRecord> context) {
            this.context = context;
            String name = deployment.model().id().name();
            StoreBacking backing =
                    new StoreBacking(context.getStateStore(Deployment.stateStore(name)), (model, bytes) -> {});
            DeadlineIndex deadlines = new DeadlineIndex(context.getStateStore(Deployment.deadlineStore(name)), 0);
            results = new ResultForwarder(context);
            engine = new Engine(new Ports(
                    new CachedStore(backing, true, CACHE_BYTES),
                    deadlines,
                    new LocalLearning(context.taskId().partition()),
                    results));
            engine.resume(deployment.model().id());
            clock = new TaskClock(context, backing, deadlines);
            periodicWork = new PeriodicWork(context, deployment, engine, deadlines, clock, Runnable::run);
        }

        void process(Record<String, V> record) {
            long now = context.currentSystemTimeMs();
            clock.record(record.timestamp(), now);
            Origin origin = origins.next(context.recordMetadata(), record.timestamp());
            results.handling(origin);
            String key = null;
            try {
                key = ValueReader.key(record.key() == null ? null : record.key().getBytes(UTF_8));
                V value = requireValue(record);
                origin = withBytes(origin, mapper.original(value));
                handle(
                        value,
                        new Arrival(key, origin, Math.min(record.timestamp(), now), clock.upperBound(now), false));
            } catch (BadEvent bad) {
                results.publish(
                        new Result.Rejection(key, deployment.model().name(), bad.reason(), bad.getMessage(), origin));
            } finally {
                results.handling(null);
            }
        }

        private void handle(V value, Arrival arrival) {
            Handler handler = engine.handler(deployment.model());
            if (mapper.isLateLabel(value)) {
                Label label = mapper.lateLabel(value);
                requireKeyToMeet(handler, arrival, label.id());
                handler.label(arrival, label);
            } else {
                Observation observation = mapper.observation(
                        value, deployment.hasGrace() ? arrival.origin().timestamp() : Event.NO_TIME);
                observation.events().forEach(event -> requireKeyToMeet(handler, arrival, event.id()));
                handler.observe(arrival, observation);
            }
            periodicWork.after(handler);
        }
    }

    private static <V> V requireValue(Record<String, V> record) {
        if (record.value() == null) {
            throw new BadEvent(Reason.UNREADABLE, "the record's value is null");
        }
        return record.value();
    }

    private static Origin withBytes(Origin origin, byte @Nullable [] bytes) {
        return new Origin(origin.topic(), origin.partition(), origin.offset(), origin.timestamp(), origin.row(), bytes);
    }

    /** The service would send a record without a key to the partition of its id. A processor cannot. */
    private static void requireKeyToMeet(Handler handler, Arrival arrival, @Nullable String id) {
        if (arrival.key() == null && handler.home(null, id) != null) {
            throw new BadEvent(
                    Reason.NO_KEY,
                    "the record has no key, and an event and its late label need one to reach the same partition");
        }
    }
}
