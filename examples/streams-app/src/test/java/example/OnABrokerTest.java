package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.trellis.avro.Belief;
import dev.trellis.avro.Run;
import dev.trellis.kafka.ResultSerdes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** Run it with -Dbroker=HOST:PORT, on a broker that does not have these topics yet. */
@EnabledIfSystemProperty(named = "broker", matches = ".+")
class OnABrokerTest {
    private static final String BROKER = System.getProperty("broker");
    private static final Duration IDLE = Duration.ofSeconds(15);

    @TempDir
    Path folder;

    @Test
    @Timeout(180)
    void aSequenceSurvivesAMoveToAnotherInstanceAndEndsWhenQuiet() throws Exception {
        createTopics();
        long written = System.currentTimeMillis();
        send(written, "41,0.7");
        try (KafkaStreams first = instance("first")) {
            first.start();
            readUntil("machine-beliefs", ResultSerdes.avro().beliefs(), belief -> true);
        }
        send(written + 1000, "59,2.4");
        try (KafkaStreams second = instance("second")) {
            second.start();
            List<Run> runs = readUntil("machine-runs", ResultSerdes.avro().decoded(), run -> run.getClosed() != null);
            assertEquals("idle", runs.get(runs.size() - 1).getClosed());
            assertEquals(1, runs.get(runs.size() - 1).getTo());
        }
        List<Belief> beliefs = readUntil("machine-beliefs", ResultSerdes.avro().beliefs(), last -> last.getIndex() == 1);
        assertEquals(List.of("idle", "running"), beliefs.stream().map(Belief::getState).toList());
    }

    /** Each instance has a folder of its own, so the second restores its state from the changelogs. */
    private KafkaStreams instance(String name) {
        return new KafkaStreams(
                Machines.topology(MachinesTest.MODEL, IDLE),
                new StreamsConfig(Map.of(
                        "application.id", "machines",
                        "bootstrap.servers", BROKER,
                        "processing.guarantee", "exactly_once_v2",
                        "consumer.session.timeout.ms", 6000,
                        "state.dir", folder.resolve(name).toString())));
    }

    private static void createTopics() throws Exception {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", BROKER))) {
            List<NewTopic> topics = Stream.of("readings", "machine-beliefs", "machine-runs", "machine-rejections")
                    .map(name -> new NewTopic(name, name.equals("readings") ? 2 : 1, (short) 1))
                    .toList();
            admin.createTopics(topics).all().get();
        }
    }

    private static void send(long timestamp, String reading) throws Exception {
        Map<String, Object> config = Map.of("bootstrap.servers", BROKER);
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("readings", null, timestamp, "pump-7", reading)).get();
        }
    }

    private static <T> List<T> readUntil(String topic, Serde<T> serde, Predicate<T> last) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers", BROKER, "isolation.level", "read_committed", "auto.offset.reset", "earliest");
        List<T> values = new ArrayList<>();
        try (var consumer = new KafkaConsumer<>(config, new StringDeserializer(), serde.deserializer())) {
            consumer.assign(List.of(new TopicPartition(topic, 0)));
            while (values.stream().noneMatch(last)) {
                consumer.poll(Duration.ofMillis(200)).forEach(record -> values.add(record.value()));
            }
        }
        return values;
    }
}
