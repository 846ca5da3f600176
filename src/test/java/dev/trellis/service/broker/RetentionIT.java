package dev.trellis.service.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.service.cluster.Cluster;
import dev.trellis.support.BrokerMain;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionIT {
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @TempDir
    Path folder;

    private final Instant now = Instant.now();

    private static Instant monthAgo() {
        return Instant.now().minus(Duration.ofDays(30));
    }

    private EmbeddedBroker start() {
        return EmbeddedBroker.start(
                folder, 0, Map.of("log.initial.task.delay.ms", "0", "log.retention.check.interval.ms", "100"));
    }

    private static Cluster connect(EmbeddedBroker broker) {
        return BrokerMain.connect(broker.address(), "service", 1);
    }

    private static void send(EmbeddedBroker broker, String topic, Instant time, int records, int bytes)
            throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = connect(broker).producer()) {
            for (int i = 0; i < records; i++) {
                producer.send(new ProducerRecord<>(topic, 0, time.toEpochMilli(), null, new byte[bytes]))
                        .get();
            }
        }
    }

    private static long first(Admin admin, String topic) throws Exception {
        TopicPartition partition = new TopicPartition(topic, 0);
        return admin.listOffsets(Map.of(partition, OffsetSpec.earliest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private static Config config(Admin admin, ConfigResource.Type type, String name) throws Exception {
        ConfigResource resource = new ConfigResource(type, name);
        return admin.describeConfigs(List.of(resource)).all().get().get(resource);
    }

    /** Returns once the broker has twice deleted an expired record, so a whole check of every topic lies between. */
    private static void awaitRetentionCheck(EmbeddedBroker broker, Admin admin) throws Exception {
        admin.createTopics(List.of(new NewTopic("expiring", 1, (short) 1).configs(Map.of("retention.ms", "1000"))))
                .all()
                .get();
        for (long round : new long[] {1, 2}) {
            send(broker, "expiring", monthAgo(), 1, 1);
            await().atMost(PATIENCE).until(() -> first(admin, "expiring") == round);
        }
    }

    @Test
    void resultsAreCappedAndTheUsersOwnLimitStays() throws Exception {
        try (EmbeddedBroker broker = start();
                Admin admin = connect(broker).admin();
                Retention retention = new Retention(broker.address())) {
            admin.createTopics(List.of(new NewTopic("own", 1, (short) 1).configs(Map.of("retention.bytes", "-1"))))
                    .all()
                    .get();
            send(broker, "results", now, 1, 1);
            retention.cap(List.of("results", "own"), 4 << 20);
            await().until(() -> config(admin, ConfigResource.Type.TOPIC, "own")
                    .get("retention.ms")
                    .value()
                    .equals("604800000"));
            send(broker, "results", now, 20, 500_000);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThat(first(admin, "results")).isBetween(8L, 13L));
            assertThat(config(admin, ConfigResource.Type.TOPIC, "own")
                            .get("retention.bytes")
                            .value())
                    .isEqualTo("-1");
        }
    }

    @Test
    void inputGoesOnlyOnceItIsReadAndOld() throws Exception {
        try (EmbeddedBroker broker = start();
                Admin admin = connect(broker).admin();
                Retention retention = new Retention(broker.address())) {
            send(broker, "input", monthAgo(), 5, 1);
            awaitRetentionCheck(broker, admin);
            assertThat(firstAfterSweep(admin, retention, 0)).isZero();
            assertThat(firstAfterSweep(admin, retention, 3)).isEqualTo(3);
            send(broker, "input", now, 5, 1);
            assertThat(firstAfterSweep(admin, retention, 10)).isEqualTo(5);
            assertThat(config(admin, ConfigResource.Type.BROKER, "1")
                            .get("offsets.retention.minutes")
                            .value())
                    .isEqualTo(Long.toString(Duration.ofDays(3650).toMinutes()));
        }
    }

    private long firstAfterSweep(Admin admin, Retention retention, long committed) throws Exception {
        admin.alterConsumerGroupOffsets(
                        "service", Map.of(new TopicPartition("input", 0), new OffsetAndMetadata(committed)))
                .all()
                .get();
        retention.deleteRead("service", now.minus(Retention.AGE));
        return first(admin, "input");
    }

    @Test
    void aPowerLossAfterACleanStopDeletesNothing() throws Exception {
        try (EmbeddedBroker broker = start()) {
            send(broker, "results", now, 3, 1);
            Retention.start(broker.address(), "service", List.of("results")).close();
        }
        CleanStop.verify(folder);
        assertThat(folder.resolve(".kafka_cleanshutdown"))
                .as("a stop that was clean stays so")
                .exists();
        // The time index as it was last synced: at its allocated size, and all zeros.
        try (RandomAccessFile index = new RandomAccessFile(
                folder.resolve("results-0/00000000000000000000.timeindex").toFile(), "rw")) {
            index.setLength(0);
            index.setLength(10_485_756);
        }
        try (EmbeddedBroker broker = start();
                Admin admin = connect(broker).admin()) {
            awaitRetentionCheck(broker, admin);
            assertThat(first(admin, "results")).isZero();
        }
    }
}
