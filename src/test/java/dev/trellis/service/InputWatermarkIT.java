package dev.trellis.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.support.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No service runs here: the test commits the group's offsets itself. */
class InputWatermarkIT {
    private Rig rig;
    private Admin admin;
    private InputWatermark watermark;
    private TopicPartition input;
    private TopicPartition rerouted;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder);
        rig.create("observations", 1);
        rig.create("rerouted", 1);
        input = new TopicPartition(rig.name + ".observations", 0);
        rerouted = new TopicPartition(rig.cluster.topics().rerouted(), 0);
        admin = rig.cluster.admin();
        watermark = new InputWatermark(rig.cluster, admin);
        watermark.follow(List.of(input, rerouted));
    }

    @AfterEach
    void stop() {
        watermark.close();
        admin.close();
        rig.close();
    }

    private void commit(TopicPartition partition, long offset) {
        rig.cluster.await(admin.alterConsumerGroupOffsets(rig.name, Map.of(partition, new OffsetAndMetadata(offset)))
                .all());
    }

    private void updateUntil(Callable<Boolean> condition) {
        await().pollInSameThread().until(() -> {
            watermark.update();
            return condition.call();
        });
    }

    @Test
    void itPassesAMomentOnceTheInputOfThenAndWhatThatReroutedAreCommitted() {
        rig.send("observations", "k", "{}");
        rig.send("observations", "k", "{}");
        long firstUpdate = System.currentTimeMillis();
        updateUntil(() -> watermark.positions().get(input).waiting());
        assertThat(watermark.lag(input.topic())).isEqualTo(2);
        assertThat(watermark.drainedUntil()).isZero();

        long laterInput = System.currentTimeMillis();
        rig.send("observations", "k", "{}");
        rig.send("rerouted", "k", "{}");
        commit(input, 2);
        updateUntil(() -> watermark.lag(input.topic()) == 1);
        assertThat(watermark.drainedUntil()).as("a rerouted record waits").isZero();

        commit(rerouted, 1);
        updateUntil(() -> watermark.drainedUntil() > 0);
        watermark.update();
        assertThat(watermark.drainedUntil()).as("the third record waits").isBetween(firstUpdate, laterInput);
    }

    @Test
    void anAbortedTailThatNobodyCommitsPastIsNoBacklog() {
        try (KafkaProducer<byte[], byte[]> producer = rig.cluster.exclusiveProducer("aborted")) {
            producer.initTransactions();
            producer.beginTransaction();
            rig.cluster.await(producer.send(new ProducerRecord<>(input.topic(), new byte[1])));
            producer.abortTransaction();
        }
        updateUntil(() -> watermark.drainedUntil() > 0);
        assertThat(watermark.lag(input.topic())).isZero();
        assertThat(watermark.positions().get(input)).isEqualTo(new InputWatermark.Position(2, false));
    }
}
