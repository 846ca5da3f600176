package dev.trellis.service.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Engine;
import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.learn.ShardExchange;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.internal.field.Field;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.metrics.PartitionMetrics;
import dev.trellis.service.models.ShardFeed;
import dev.trellis.service.task.DeadlineIndex;
import dev.trellis.service.task.PeriodicWork;
import dev.trellis.service.task.StoreBacking;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.ValueReader;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Reads a partition's records, reroutes those that belong to another partition, and gives the rest to their handlers. */
final class EngineProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    private final TopologyContext shared;
    private final String labelsTopic;
    private final String reroutedTopic;
    private final ValueReader reader;
    private @Nullable Task task;

    EngineProcessor(TopologyContext shared) {
        this.shared = shared;
        labelsTopic = shared.topics().of(Channel.LABELS);
        reroutedTopic = shared.topics().rerouted();
        reader = new ValueReader(shared.registry(), null);
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        close();
        task = new Task(context);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        Task running = requireNonNull(task);
        running.lock.lock();
        try {
            running.process(record);
        } finally {
            running.lock.unlock();
        }
    }

    @Override
    public void close() {
        if (task != null) {
            task.close();
            task = null;
        }
    }

    /** The partition's objects on the heap. They are dropped when the task closes, so none outlives an aborted transaction. */
    private final class Task implements ShardExchange {
        private final ProcessorContext<byte[], byte[]> context;
        private final int partition;
        private final PartitionMetrics metrics;
        private final Publisher publisher;
        private final Engine engine;
        private final KeyedStore store;
        private final Lock lock = new ReentrantLock();
        private final PeriodicWork periodicWork;

        // What is known so far about the current record, for its rejection if it fails.
        private @Nullable ReroutedRecord rerouted;
        private @Nullable DeployedModel model;

        Task(ProcessorContext<byte[], byte[]> context) {
            this.context = context;
            partition = context.taskId().partition();
            metrics = new PartitionMetrics(shared.meters());
            StoreBacking backing = new StoreBacking(
                    context.getStateStore(Topics.STATE_STORE),
                    (name, bytes) -> metrics.of(name).grew(bytes));
            Set<ModelId> stored = backing.measure(metrics::of);
            DeadlineIndex deadlines =
                    new DeadlineIndex(context.getStateStore(Topics.DEADLINE_STORE), context.currentSystemTimeMs());
            publisher = new Publisher(context, Topologies.ENGINE, shared, metrics::of);
            store = new CachedStore(backing, true, shared.cacheBytes());
            engine = new Engine(new Ports(store, deadlines, this, publisher));
            stored.forEach(engine::resume);
            periodicWork = new PeriodicWork(
                    context,
                    shared.models(),
                    engine,
                    deadlines,
                    now -> shared.drainedUntil().getAsLong(),
                    this::runLocked);
            metrics.open();
            shared.open().add(partition, lock, store);
        }

        private void runLocked(Runnable work) {
            lock.lock();
            try {
                work.run();
                metrics.retain(engine.modelNames());
            } finally {
                lock.unlock();
            }
        }

        void close() {
            periodicWork.close();
            shared.open().remove(partition, lock, store);
            engine.close();
            metrics.close();
        }

        void process(Record<byte[], byte[]> record) {
            InputRecord read = InputRecord.of(record, context.recordMetadata().orElseThrow());
            rerouted = null;
            model = null;
            try {
                rerouted = read.origin().topic().equals(reroutedTopic) ? ReroutedRecord.read(record.value()) : null;
                handle(rerouted == null ? read : rerouted.original(), read);
            } catch (BadEvent bad) {
                publisher.reject(
                        rerouted == null ? read : rerouted.original(), model == null ? null : model.name(), bad);
            }
        }

        private void handle(InputRecord original, InputRecord read) {
            publisher.begin(original.origin());
            long recordTimestamp = Math.min(original.origin().timestamp(), context.currentSystemTimeMs());
            // Whatever its timestamp says, a record that is only being handled now came after all earlier input.
            Arrival arrival = new Arrival(
                    ValueReader.key(original.key()),
                    original.origin(),
                    recordTimestamp,
                    Math.max(recordTimestamp, shared.drainedUntil().getAsLong()),
                    rerouted != null);
            byte[] schema = original.header(ValueReader.SCHEMA_HEADER);
            if (original.origin().topic().equals(labelsTopic)) {
                Label label = reader.label(original.origin().bytes(), schema);
                Handler handler = handlerHere(label.model(), arrival, label.id(), read);
                if (handler != null) {
                    handler.label(arrival, label);
                    periodicWork.after(handler);
                }
                return;
            }
            Event mapped = rerouted == null ? null : rerouted.event();
            observe(
                    arrival,
                    mapped != null
                            ? Observation.of(null, mapped)
                            : reader.observation(original.origin().bytes(), schema),
                    read);
        }

        private void observe(Arrival arrival, Observation observation, InputRecord read) {
            List<Event> events = observation.events();
            Handler handler = handlerHere(
                    observation.model(),
                    arrival,
                    events.isEmpty() || observation.batch()
                            ? null
                            : events.get(0).id(),
                    read);
            if (handler != null) {
                metrics.of(requireNonNull(model).name())
                        .received(events.size(), arrival.recordTimestamp(), context.currentSystemTimeMs());
                handler.observe(arrival, observation);
                periodicWork.after(handler);
            }
        }

        /** The record's handler, or null if the record has been passed to another partition. */
        private @Nullable Handler handlerHere(
                @Nullable String named, Arrival arrival, @Nullable String id, InputRecord read) {
            String name = rerouted != null ? rerouted.model() : named != null ? named : shared.defaultModel();
            DeployedModel deployed = shared.models()
                    .require(name, read.partition(), read.origin().offset());
            model = deployed;
            Handler handler = engine.handler(deployed);
            String home = handler.home(arrival.key(), id);
            byte[] homeBytes = home == null ? null : home.getBytes(UTF_8);
            if (homeBytes == null || Topics.home(homeBytes, shared.partitions()) == partition) {
                return handler;
            }

            publisher.reroute(
                    homeBytes,
                    (rerouted != null ? rerouted : new ReroutedRecord(deployed.name(), read, null))
                            .toBytes(Field.names(deployed.model().definition().fields())));
            return null;
        }

        @Override
        public int partition() {
            return partition;
        }

        @Override
        public void publish(String lineage, long shard, byte @Nullable [] bytes) {
            publisher.shard(ShardFeed.key(lineage, partition, shard), bytes);
        }

        @Override
        public PublishedShards published(String lineage) {
            return shared.publishedShards().apply(lineage);
        }
    }
}
