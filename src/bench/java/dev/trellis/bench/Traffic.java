package dev.trellis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.classifier.Classifier;
import dev.trellis.engine.event.Label;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.files.run.LocalRun;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.bayes.ExampleReader;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ObservationWriter;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.StandInRegistry;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * The fault harness's seeded input, and what the broker-free run makes of the same events. Each HMM key is written with
 * one of the two partitioners, and some events come in Confluent's framing under ids that keep changing.
 */
final class Traffic {
    static final int KEYS = 1000;
    static final int PARTITIONS = 6;

    final Model hmm = RandomModels.model("hmm", RandomModels.standard("categorical", 5));
    final Model classifier = Samples.classifier("labelWindow: 1d");

    /** By key and index. */
    final List<DoubleArrayList> logLikelihoods =
            Stream.generate(DoubleArrayList::new).limit(KEYS).toList();

    final List<List<String>> paths =
            Stream.<List<String>>generate(ArrayList::new).limit(KEYS).toList();
    final Classifier learned = ((ClassifierDefinition) classifier.definition()).classifier();
    final WatchedKeys watched;
    int classified;
    int bad;
    final AtomicLong sent = new AtomicLong();

    private final RandomGenerator random;
    private final Simulator simulator;
    private final ExampleReader examples = new ExampleReader(((ClassifierDefinition) classifier.definition()).design());
    private final LocalRun oracle = new LocalRun(hmm, "oracle", this::expect);
    private final List<ObservationWriter> writers = List.of(
            new ObservationWriter(Format.JSON, Framing.SINGLE_OBJECT),
            new ObservationWriter(Format.AVRO, Framing.SINGLE_OBJECT));
    private final ArrayDeque<Runnable> later = new ArrayDeque<>();
    private final StandInRegistry registry;
    private final KafkaProducer<byte[], byte[]> producer;
    private final AtomicReference<Exception> failure = new AtomicReference<>();
    private ObservationWriter framed;

    Traffic(long seed, StandInRegistry registry, KafkaProducer<byte[], byte[]> producer) {
        this.registry = registry;
        this.producer = producer;
        random = new SplittableRandom(seed);
        simulator = new Simulator(hmm.hmm(), KEYS, seed);
        watched = new WatchedKeys(
                seed,
                (observation, key) -> send(
                        "observations",
                        WatchedKeys.name(key),
                        key % 3 == 0,
                        writers.get(1).write(observation)));
    }

    private void expect(Result result) {
        int key = Integer.parseInt(result.key().substring(1));
        if (result instanceof Result.Belief belief) {
            logLikelihoods.get(key).add(belief.logLikelihood());
        } else if (result instanceof Result.Run run) {
            paths.get(key).addAll(Collections.nCopies((int) (run.to() - run.from() + 1), run.state()));
        }
    }

    /** Sends the next event. */
    void step() {
        if (sent.getAndIncrement() % 2000 == 0) {
            byte[] header = ByteBuffer.allocate(5)
                    .put((byte) 0)
                    .putInt(registry.add(Channel.OBSERVATIONS.schema().toString()))
                    .array();
            framed = new ObservationWriter(Format.AVRO, channel -> header);
        }
        int kind = random.nextInt(1000);
        if (kind == 0) {
            send(
                    "observations",
                    "k" + random.nextInt(KEYS),
                    random.nextBoolean(),
                    Samples.json(bad % 2 == 0 ? "bad " + bad : "{'model': 'hmm', 'values': {'bad " + bad + "': 1}}"));
            bad++;
        } else if (kind < 60) {
            classify(Integer.toString(classified++), Samples.labelled(random));
        } else if (kind >= 850) {
            watched.step(sent.get());
        } else {
            int key = random.nextInt(KEYS);
            Event event = simulator.next(key).withLabel(null);
            oracle.observe("k" + key, event, 0);
            send(
                    "observations",
                    "k" + key,
                    key % 3 == 0,
                    (kind < 100 ? framed : writers.get(kind % 2)).write(Observation.of("hmm", event)));
        }
    }

    /** The label comes with the event, before it, long after it and twice, or never. */
    private void classify(String id, Event event) {
        String key = "c" + random.nextInt(KEYS);
        int way = random.nextInt(4);
        Runnable label = () ->
                send("labels", key, random.nextBoolean(), writers.get(0).write(new Label("c", id, event.label())));
        if (way == 1) {
            label.run();
        } else if (way == 2) {
            later.addAll(List.of(label, label));
        }
        send(
                "observations",
                key,
                random.nextBoolean(),
                writers.get(1)
                        .write(Observation.of(
                                "c", new Event(Event.NO_TIME, id, way == 0 ? event.label() : null, event.values()))));
        if (way < 3) {
            learned.learn(examples.read(event.values()), event.label());
        }
        while (later.size() > 500) {
            later.remove().run();
        }
    }

    private void send(String word, String key, boolean likeLibrdkafka, byte[] value) {
        byte[] bytes = key.getBytes(UTF_8);
        CRC32 crc = new CRC32();
        crc.update(bytes);
        var unused = producer.send(
                new ProducerRecord<>(
                        "trellis." + word, likeLibrdkafka ? (int) (crc.getValue() % PARTITIONS) : null, bytes, value),
                (written, fault) -> failure.compareAndSet(null, fault));
    }

    /** Sends the last labels and ends every sequence but the watched ones. */
    void finish() {
        later.forEach(Runnable::run);
        for (int key = 0; key < KEYS; key++) {
            oracle.end("k" + key);
            send("observations", "k" + key, key % 3 == 0, writers.get(0).write(Observation.end("hmm")));
        }
        oracle.close();
        flush();
    }

    /** Sends the watched keys' last records. */
    void resume() {
        watched.finish(sent.get() + 1);
        flush();
    }

    private void flush() {
        producer.flush();
        if (failure.get() != null) {
            throw new IllegalStateException("the harness could not write its input", failure.get());
        }
    }
}
