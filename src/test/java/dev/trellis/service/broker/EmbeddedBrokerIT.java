package dev.trellis.service.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.support.BrokerMain;
import dev.trellis.support.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerIT {
    private static final String TOPIC = "results";

    @TempDir
    Path folder;

    private final int controller = Child.freePort();

    private EmbeddedBroker start(int node) {
        int port = Child.freePort();
        return EmbeddedBroker.start(
                folder.resolve("node" + node),
                port,
                Map.of(
                        "node.id",
                        Integer.toString(node),
                        "cluster.id",
                        "TrellisLostMarkers000w",
                        "process.roles",
                        node == 1 ? "broker,controller" : "broker",
                        "listeners",
                        "PLAINTEXT://127.0.0.1:" + port + (node == 1 ? ",CONTROLLER://127.0.0.1:" + controller : ""),
                        "controller.quorum.voters",
                        "1@127.0.0.1:" + controller));
    }

    /**
     * Guards the choice of Kafka's version. A lone broker's partitions are without a leader for a moment after kill -9, and
     * a second broker makes that moment last.
     */
    @Test
    void aTransactionThatCommitsWhileItsPartitionHasNoLeaderIsNotLost() throws Exception {
        try (EmbeddedBroker first = start(1);
                KafkaProducer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", first.address(), "transactional.id", "one"),
                        new StringSerializer(),
                        new StringSerializer())) {
            // Before the second broker joins, so that the first coordinates the transaction.
            producer.initTransactions();
            try (EmbeddedBroker second = start(2);
                    Admin admin =
                            BrokerMain.connect(second.address(), "none", 2).admin()) {
                admin.createTopics(List.of(new NewTopic(TOPIC, Map.of(0, List.of(2)))))
                        .all()
                        .get();
                producer.beginTransaction();
                producer.send(new ProducerRecord<>(TOPIC, "committed")).get();
            }
            Cluster cluster = BrokerMain.connect(first.address(), "none", 1);
            try (Admin admin = cluster.admin()) {
                await().until(() -> admin.describeCluster().nodes().get().size() == 1);
            }
            producer.commitTransaction();
            try (EmbeddedBroker second = start(2);
                    TopicReader reader = new TopicReader(BrokerMain.connect(second.address(), "none", 2), TOPIC)) {
                List<Long> offsets = new ArrayList<>();
                await().pollInSameThread().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
                    reader.poll(record -> offsets.add(record.offset()));
                    assertThat(offsets).containsExactly(0L);
                });
            }
        }
    }
}
