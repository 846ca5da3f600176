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

/** Reads a partition's records, passes on those whose home is elsewhere, and gives the rest to their handlers. */
final class EngineProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    private final TopologyContext wiring;
    private final String labels;
    private final String rerouted;
    private final ValueReader reader;
    private @Nullable Task task;

    EngineProcessor(TopologyContext wiring) {
        this.wiring = wiring;
        labels = wiring.topics().of(Channel.LABELS);
        rerouted = wiring.topics().rerouted();
        reader = new ValueReader(wiring.registry(), null);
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

    /** All that is on the heap for the partition. It goes when the task closes, and so with any aborted transaction. */
    private final class Task implements ShardExchange {
        private final ProcessorContext<byte[], byte[]> context;
        private final int partition;
        private final PartitionMetrics metrics;
        private final Publisher publisher;
        private final Engine engine;
        private final KeyedStore states;
        private final Lock lock = new ReentrantLock();
        private final PeriodicWork periodicWork;

        // The record in hand, as far as it has been made out.
        private @Nullable ReroutedRecord parcel;
        private @Nullable DeployedModel model;

        Task(ProcessorContext<byte[], byte[]> context) {
            this.context = context;
            partition = context.taskId().partition();
            metrics = new PartitionMetrics(wiring.meters());
            StoreBacking backing = new StoreBacking(context.getStateStore(Topics.STATE_STORE), metrics);
            Set<ModelId> stored = backing.measure();
            DeadlineIndex deadlines = new DeadlineIndex(context.getStateStore(Topics.DEADLINE_STORE));
            publisher = new Publisher(context, Topologies.ENGINE, wiring, metrics::of);
            states = new CachedStore(backing, true, wiring.cacheBytes());
            engine = new Engine(new Ports(states, deadlines, this, publisher));
            stored.forEach(engine::resume);
            periodicWork = new PeriodicWork(context, wiring, engine, deadlines, metrics, lock);
            metrics.open();
            wiring.open().add(partition, lock, states);
        }

        void close() {
            periodicWork.close();
            wiring.open().remove(partition, lock, states);
            engine.close();
            metrics.close();
        }

        void process(Record<byte[], byte[]> record) {
            InputRecord read = InputRecord.of(record, context.recordMetadata().orElseThrow());
            parcel = null;
            model = null;
            try {
                parcel = read.origin().topic().equals(rerouted) ? ReroutedRecord.read(record.value()) : null;
                handle(parcel == null ? read : parcel.original(), read);
            } catch (BadEvent bad) {
                publisher.reject(parcel == null ? read : parcel.original(), model == null ? null : model.name(), bad);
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
                    Math.max(recordTimestamp, wiring.drainedUntil().getAsLong()),
                    parcel != null);
            byte[] schema = original.header(ValueReader.SCHEMA_HEADER);
            if (original.origin().topic().equals(labels)) {
                Label label = reader.label(original.origin().bytes(), schema);
                Handler handler = handlerHere(label.model(), arrival, label.id(), read);
                if (handler != null) {
                    handler.label(arrival, label);
                    periodicWork.after(handler);
                }
                return;
            }
            Event mapped = parcel == null ? null : parcel.event();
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
            String name = parcel != null ? parcel.model() : named != null ? named : wiring.defaultModel();
            DeployedModel deployed = wiring.models()
                    .require(name, read.partition(), read.origin().offset());
            model = deployed;
            Handler handler = engine.handler(deployed);
            String home = handler.home(arrival.key(), id);
            byte[] homeBytes = home == null ? null : home.getBytes(UTF_8);
            if (homeBytes == null || Topics.home(homeBytes, wiring.partitions()) == partition) {
                return handler;
            }

            publisher.reroute(
                    homeBytes,
                    (parcel != null ? parcel : new ReroutedRecord(deployed.name(), read, null))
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
            return wiring.boards().apply(lineage);
        }
    }
}
