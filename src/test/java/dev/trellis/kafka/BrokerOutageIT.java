package dev.trellis.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.avro.Belief;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.broker.EmbeddedBroker;
import dev.trellis.support.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** To a processor, brokers that are down look like a quiet topic. */
class BrokerOutageIT {
    private static final Duration IDLE = Duration.ofSeconds(8);

    @TempDir
    Path folder;

    private final List<Belief> beliefs = new CopyOnWriteArrayList<>();

    @Test
    void anOutageLongerThanTheIdleTimeoutEndsNoSequence() throws Exception {
        int port = Child.freePort();
        EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("broker"), port);
        Map<String, Object> config = Map.of("bootstrap.servers", broker.address());
        try (Admin admin = Admin.create(config)) {
            admin.createTopics(List.of(new NewTopic("in", 1, (short) 1))).all().get();
        }
        KafkaStreams streams = application(broker.address());
        try {
            streams.start();
            await().atMost(Duration.ofMinutes(1)).until(() -> streams.state() == KafkaStreams.State.RUNNING);
            long written = System.currentTimeMillis();
            sendAndAwait(config, written);
            broker.close();
            Thread.sleep(IDLE.plusSeconds(1).toMillis());
            broker = EmbeddedBroker.start(folder.resolve("broker"), port);
            sendAndAwait(config, written + 1000);
            assertThat(beliefs).extracting(Belief::getIndex).containsExactly(0L, 1L);
        } finally {
            streams.close(Duration.ofSeconds(10));
            broker.close();
        }
    }

    private KafkaStreams application(String address) {
        StreamsBuilder builder = new StreamsBuilder();
        ResultStreams.of(builder.stream("in", Consumed.with(Serdes.String(), Serdes.String()))
                        .process(ModelProcessor.of(
                                        ModelFiles.read(Path.of("examples/boxes.yaml")),
                                        (String colour) -> Map.of("colour", colour))
                                .withIdleTimeout(IDLE)))
                .beliefs()
                .foreach((key, belief) -> beliefs.add(belief));
        return new KafkaStreams(
                builder.build(),
                new StreamsConfig(Map.of(
                        "application.id",
                        "outage",
                        "bootstrap.servers",
                        address,
                        "state.dir",
                        folder.resolve("state").toString())));
    }

    private void sendAndAwait(Map<String, Object> config, long timestamp) throws Exception {
        int before = beliefs.size();
        try (var producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("in", 0, timestamp, "k", "red")).get();
        }
        await().atMost(Duration.ofMinutes(1)).until(() -> beliefs.size() > before);
    }
}
