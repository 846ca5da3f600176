package dev.trellis.service.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.trellis.cli.Instance;
import dev.trellis.support.Child;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import dev.trellis.support.StandInRegistry;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RegistryIT {
    private static final Schema READING = new Schema.Parser().parse("""
            {"type": "record", "name": "Reading", "fields": [{"name": "at", "type": {"type": "long", "logicalType": "timestamp-micros"}},
             {"name": "inner", "type": ["null", {"type": "record", "name": "Inner", "fields": [{"name": "x", "type": {"type": "enum", "name": "X", "symbols": ["a", "b"]}}]}]}]}
            """);

    /** A reading of b at 1 ms. */
    private static final byte[] BODY = {(byte) 0xD0, 0x0F, 2, 2};

    @TempDir
    Path folder;

    private static ProducerRecord<byte[], byte[]> framed(String topic, int id) {
        return new ProducerRecord<>(
                topic,
                Samples.json("k"),
                ByteBuffer.allocate(9).put((byte) 0).putInt(id).put(BODY).array());
    }

    @Test
    void bothFramingsAreReadAndAnOutagePausesWithoutRejecting() throws Exception {
        try (Rig rig = new Rig(folder);
                StandInRegistry registry = new StandInRegistry()) {
            String topic = rig.name + "-plant";
            rig.cluster.createMissing(List.of(topic), 3);
            registry.authorization = "Basic " + Base64.getEncoder().encodeToString(Samples.json("me:p@ss"));
            Path config = Files.writeString(
                    folder.resolve("trellis.yaml"),
                    "schemaRegistryUrl: " + registry.url() + "\nschemaRegistryUser: me:p@ss\nmodels: ["
                            + rig.file(Samples.two("")) + "]\nsources: [{topic: " + topic
                            + ", model: m, time: at, fields: {x: inner.x}}]");
            int id = registry.add(READING.toString());
            rig.send(framed(topic, id));
            rig.send(framed(topic, 999));
            assertThat(rig.run("serve", "--dry-run", "--config", config).out())
                    .contains(
                            "-> m: {\"key\":\"k\",\"time\":\"1970-01-01T00:00:00.001Z\",\"values\":{\"x\":\"b\"}}",
                            "would be rejected (unknown_schema): the schema registry has no schema 999");
            assertThat(registry.subjects).as("a dry run publishes nothing").isEmpty();

            Instance instance = rig.serve("data", "--config", config);
            ProducerRecord<byte[], byte[]> bare = new ProducerRecord<>(topic, Samples.json("k"), BODY);
            bare.headers()
                    .add(
                            ValueReader.SCHEMA_HEADER,
                            ByteBuffer.allocate(17)
                                    .put((byte) 1)
                                    .putLong(7)
                                    .putLong(id)
                                    .array());
            rig.send(bare);
            rig.read("beliefs", 2, "--config", config);
            registry.down = true;
            rig.send(framed(topic, registry.add(READING.toString())));
            await().until(() -> Child.get(instance.url() + "ready").body().contains("waiting for the schema registry"));
            registry.down = false;
            assertThat(rig.read("beliefs", 3, "--config", config))
                    .extracting(belief -> belief.path("state").asText())
                    .containsExactly("s1", "s1", "s1");
            assertThat(rig.read("rejected", 1, "--config", config))
                    .extracting(
                            one -> one.path("reason").asText(),
                            one -> one.path("topic").asText())
                    .containsExactly(tuple("unknown_schema", topic));
            assertThat(registry.subjects).contains(rig.name + ".beliefs-value");

            registry.authorization = "Bearer t0ken";
            assertThat(rig.run("tail", "beliefs", "--from-beginning", "--exit", "--config", config)
                            .err())
                    .contains("refuses the credentials")
                    .doesNotContain("p@ss");
            assertThat(rig.read("beliefs", 3, "--config", config, "--schema-registry-token", "t0ken"))
                    .hasSize(3);
        }
    }
}
