package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.cli.Instance;
import dev.trellis.cli.Terminal;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.broker.EmbeddedBroker;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.testcontainers.kafka.KafkaContainer;

/** A service of its own name on the tests' real broker: the embedded one, or the image that kafka.image names. */
public final class Rig implements AutoCloseable {
    private static final AtomicInteger NAMES = new AtomicInteger();
    private static String shared;

    public final String name = "test" + NAMES.incrementAndGet();
    public final Cluster cluster = new Cluster(Map.of("bootstrap.servers", address()), new Topics(name), null);

    private final Path folder;
    private final KafkaProducer<byte[], byte[]> producer = cluster.producer();
    private final List<Instance> instances = new ArrayList<>();

    public Rig(Path folder) {
        this.folder = folder;
    }

    /** Starts the broker for the first test that needs it. It ends with the JVM. */
    public static synchronized String address() {
        if (shared == null && System.getProperty("kafka.image") != null) {
            KafkaContainer container = new KafkaContainer(System.getProperty("kafka.image"));
            container.start();
            shared = container.getBootstrapServers();
        } else if (shared == null) {
            Path data = Path.of("target", "test-broker" + System.getProperty("test.fork", ""));
            FileUtils.deleteQuietly(data.toFile());
            shared = EmbeddedBroker.start(data, 0, Map.of("log.flush.interval.messages", "1000000"))
                    .address();
        }
        return shared;
    }

    public Path file(Model model) {
        Path file = folder.resolve(model.version() + ".json");
        ModelFiles.write(model, file);
        return file;
    }

    /** Starts an instance in this process. The same data folder's name restarts one. */
    public Instance serve(String data, Object... flags) throws InterruptedException {
        instances.add(Instance.serve(
                new Terminal(InputStream.nullInputStream(), System.out, System.err, Map.of()),
                Stream.concat(
                                Stream.of(
                                        "--bootstrap-server",
                                        address(),
                                        "--name",
                                        name,
                                        "--data",
                                        folder.resolve(data),
                                        "--port",
                                        0),
                                Stream.concat(
                                        List.of(flags).contains("--partitions")
                                                ? Stream.empty()
                                                : Stream.of("--partitions", 4),
                                        Stream.of(flags)))
                        .map(Object::toString)
                        .toArray(String[]::new)));
        return instances.get(instances.size() - 1);
    }

    /** Does something to the broker's topics or groups, and waits for it. */
    public <T> T admin(Function<Admin, KafkaFuture<T>> request) {
        try (Admin admin = cluster.admin()) {
            return request.apply(admin).get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Creates a topic, and waits until the broker knows it. */
    public void create(String word, int partitions) {
        await().ignoreExceptions()
                .until(() -> admin(admin -> admin.createTopics(
                                        List.of(new NewTopic(name + "." + word, partitions, (short) 1)))
                                .all())
                        == null);
        await().ignoreExceptions()
                .until(() -> cluster.partitions(name + "." + word).size() == partitions);
    }

    public void delete(String word) {
        admin(admin -> admin.deleteTopics(List.of(name + "." + word)).all());
    }

    /** Gives a topic, by its whole name, more partitions. */
    public void grow(String topic, int partitions) {
        admin(admin -> admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions)))
                .all());
        await().until(() -> cluster.partitions(topic).size() == partitions);
    }

    /** Runs a command against this service. */
    public Run run(Object... arguments) {
        return Run.of(Stream.concat(Stream.of(arguments), Stream.of("--bootstrap-server", address(), "--name", name))
                .toArray());
    }

    public void send(ProducerRecord<byte[], byte[]> record) {
        try {
            producer.send(record).get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Writes JSON, given with single quotes, to one of the service's topics. */
    public void send(String word, String key, String json) {
        send(new ProducerRecord<>(name + "." + word, key == null ? null : key.getBytes(UTF_8), Samples.json(json)));
    }

    /** A topic's records, once they are as a test wants them. */
    public List<JsonNode> read(String word, Predicate<List<JsonNode>> enough, Object... flags) {
        return await().atMost(Duration.ofSeconds(90))
                .pollDelay(Duration.ZERO)
                .until(
                        () -> run(Stream.concat(Stream.of("tail", word, "--from-beginning", "--exit"), Stream.of(flags))
                                        .toArray())
                                .json(),
                        enough);
    }

    public List<JsonNode> read(String word, int count, Object... flags) {
        return read(word, records -> records.size() >= count, flags);
    }

    @Override
    public void close() {
        instances.forEach(Instance::close);
        producer.close();
    }
}
