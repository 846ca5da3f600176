package dev.trellis.service.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.text.Text;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.ObservationWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Publishes observations, singly or in batches, and makes sure that each was written. */
public final class Sender implements AutoCloseable {
    /** The rows that may wait for their batches to fill, over all keys. */
    private static final int MOST_WAITING = 500_000;

    private final Cluster cluster;
    private final String topic;
    private final String model;
    private final int batch;
    private final ObservationWriter writer;
    private final KafkaProducer<byte[], byte[]> producer;
    private final Map<String, List<Event>> waiting = new LinkedHashMap<>();
    private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
    private int waitingRows;

    /** A sender that puts up to {@code batch} of a key's events in one record. */
    public Sender(Cluster cluster, String model, Format format, int batch) {
        this.cluster = cluster;
        this.model = model;
        this.batch = batch;
        topic = cluster.topics().of(Channel.OBSERVATIONS);
        cluster.partitions(topic);
        writer = new ObservationWriter(format, cluster.framing(format, List.of(Channel.OBSERVATIONS, Channel.LABELS)));
        producer = cluster.producer();
    }

    /**
     * Sends an event, or keeps it for its key's batch.
     *
     * @throws BadEvent if it is too large for a record
     */
    public void send(String key, Event event) {
        if (batch == 1) {
            publish(key, Observation.of(model, event));
            return;
        }
        List<Event> events = waiting.computeIfAbsent(key, unknown -> new ArrayList<>());
        events.add(event);
        waitingRows++;
        if (events.size() == batch) {
            release(key);
        } else if (waitingRows > MOST_WAITING) {
            releaseAll();
        }
    }

    /** Sends a label for an event that goes, or went, under the same key. */
    public void label(String key, String id, String label) {
        publish(cluster.topics().of(Channel.LABELS), key, writer.write(new Label(model, id, label)));
    }

    public void end(String key) {
        release(key);
        publish(key, Observation.end(model));
    }

    private void releaseAll() {
        List.copyOf(waiting.keySet()).forEach(this::release);
    }

    private void release(String key) {
        List<Event> events = waiting.remove(key);
        if (events != null) {
            waitingRows -= events.size();
            publishBatch(key, events);
        }
    }

    private void publishBatch(String key, List<Event> events) {
        try {
            publish(key, new Observation(model, events, true, false));
        } catch (BadEvent tooLarge) {
            if (events.size() == 1) {
                throw new UserError("an event of the key " + Text.quote(key) + ": " + tooLarge.getMessage(), tooLarge);
            }
            publishBatch(key, events.subList(0, events.size() / 2));
            publishBatch(key, events.subList(events.size() / 2, events.size()));
        }
    }

    private void publish(String key, Observation observation) {
        publish(topic, key, writer.write(observation));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback keeps the failure.
    private void publish(String to, String key, byte[] value) {
        requireNoFailure();
        if (value.length > Limits.RECORD_BYTES) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "the record would have " + value.length + " bytes; the limit is " + Limits.RECORD_BYTES);
        }
        producer.send(new ProducerRecord<>(to, key.getBytes(UTF_8), value), (written, fault) -> {
            if (fault != null) {
                failure.compareAndSet(null, fault);
            }
        });
    }

    private void requireNoFailure() {
        Exception fault = failure.get();
        if (fault != null) {
            throw cluster.explain(fault);
        }
    }

    /** Returns once the brokers have everything. */
    public void flush() {
        releaseAll();
        producer.flush();
        requireNoFailure();
    }

    @Override
    public void close() {
        producer.close(Cluster.PATIENCE);
    }
}
