package dev.trellis.streams;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Board;
import dev.trellis.engine.CachedStates;
import dev.trellis.engine.Deployed;
import dev.trellis.engine.Engine;
import dev.trellis.engine.Handler;
import dev.trellis.engine.ModelId;
import dev.trellis.engine.Ports;
import dev.trellis.engine.States;
import dev.trellis.engine.Tallies;
import dev.trellis.event.Arrival;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Label;
import dev.trellis.event.Observation;
import dev.trellis.feature.Field;
import dev.trellis.wire.Channel;
import dev.trellis.wire.ValueReader;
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
    private final Wiring wiring;
    private final String labels;
    private final String rerouted;
    private final ValueReader reader;
    private @Nullable Task task;

    EngineProcessor(Wiring wiring) {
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
    private final class Task implements Tallies {
        private final ProcessorContext<byte[], byte[]> context;
        private final int partition;
        private final Census census;
        private final Publisher publisher;
        private final Engine engine;
        private final States states;
        private final Lock lock = new ReentrantLock();
        private final Housekeeping housekeeping;

        // The record in hand, as far as it has been made out.
        private @Nullable Parcel parcel;
        private @Nullable Deployed model;

        Task(ProcessorContext<byte[], byte[]> context) {
            this.context = context;
            partition = context.taskId().partition();
            census = new Census(wiring.meters());
            StoreBacking backing = new StoreBacking(context.getStateStore(Topics.STATE_STORE), census);
            Set<ModelId> stored = backing.takeCensus();
            StoreDeadlines deadlines = new StoreDeadlines(context.getStateStore(Topics.DEADLINE_STORE));
            publisher = new Publisher(context, Topologies.ENGINE, wiring, census::of);
            states = new CachedStates(backing, true, wiring.cacheBytes());
            engine = new Engine(new Ports(states, deadlines, this, publisher));
            stored.forEach(engine::resume);
            housekeeping = new Housekeeping(context, wiring, engine, deadlines, census, lock);
            census.open();
            wiring.open().add(partition, lock, states);
        }

        void close() {
            housekeeping.close();
            wiring.open().remove(partition, lock, states);
            engine.close();
            census.close();
        }

        void process(Record<byte[], byte[]> record) {
            Incoming read = Incoming.of(record, context.recordMetadata().orElseThrow());
            parcel = null;
            model = null;
            try {
                parcel = read.origin().topic().equals(rerouted) ? Parcel.read(record.value()) : null;
                handle(parcel == null ? read : parcel.original(), read);
            } catch (BadEvent bad) {
                publisher.reject(parcel == null ? read : parcel.original(), model == null ? null : model.name(), bad);
            }
        }

        private void handle(Incoming original, Incoming read) {
            publisher.begin(original.origin());
            long stamp = Math.min(original.origin().timestamp(), context.currentSystemTimeMs());
            // Whatever its timestamp says, a record that is only being handled now came after all earlier input.
            Arrival arrival = new Arrival(
                    ValueReader.key(original.key()),
                    original.origin(),
                    stamp,
                    Math.max(stamp, wiring.drainedUntil().getAsLong()),
                    parcel != null);
            byte[] schema = original.header(ValueReader.SCHEMA_HEADER);
            if (original.origin().topic().equals(labels)) {
                Label label = reader.label(original.origin().bytes(), schema);
                Handler handler = handlerHere(label.model(), arrival, label.id(), read);
                if (handler != null) {
                    handler.label(arrival, label);
                    housekeeping.after(handler);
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

        private void observe(Arrival arrival, Observation observation, Incoming read) {
            List<Event> events = observation.events();
            Handler handler = handlerHere(
                    observation.model(),
                    arrival,
                    events.isEmpty() || observation.batch()
                            ? null
                            : events.get(0).id(),
                    read);
            if (handler != null) {
                census.of(requireNonNull(model).name())
                        .received(events.size(), arrival.stamp(), context.currentSystemTimeMs());
                handler.observe(arrival, observation);
                housekeeping.after(handler);
            }
        }

        /** The record's handler, or null if the record has been passed to another partition. */
        private @Nullable Handler handlerHere(
                @Nullable String named, Arrival arrival, @Nullable String id, Incoming read) {
            String name = parcel != null ? parcel.model() : named != null ? named : wiring.defaultModel();
            Deployed deployed = wiring.models()
                    .require(name, read.partition(), read.origin().offset());
            model = deployed;
            Handler handler = engine.handler(deployed);
            String home = handler.home(arrival.key(), id);
            byte[] homeBytes = home == null ? null : home.getBytes(UTF_8);
            if (homeBytes == null || Wiring.home(homeBytes, wiring.partitions()) == partition) {
                return handler;
            }

            publisher.reroute(
                    homeBytes,
                    (parcel != null ? parcel : new Parcel(deployed.name(), read, null))
                            .toBytes(Field.names(deployed.model().definition().fields())));
            return null;
        }

        @Override
        public int partition() {
            return partition;
        }

        @Override
        public void publish(String lineage, long shard, byte @Nullable [] bytes) {
            publisher.tally(TallyFeed.key(lineage, partition, shard), bytes);
        }

        @Override
        public Board board(String lineage) {
            return wiring.boards().apply(lineage);
        }
    }
}
