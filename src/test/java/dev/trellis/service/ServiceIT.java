package dev.trellis.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.cli.Instance;
import dev.trellis.event.Event;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.client.Sender;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.ModelEntry;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.topology.Topologies;
import dev.trellis.service.wire.Format;
import dev.trellis.support.Child;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Rig;
import dev.trellis.support.Run;
import dev.trellis.support.Samples;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServiceIT {
    private static final String A = "{'values': {'x': 'a'}}";

    @TempDir
    Path folder;

    private Rig rig;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private static List<String> texts(List<JsonNode> records, String field) {
        return records.stream().map(record -> record.path(field).asText()).toList();
    }

    private static boolean closed(List<JsonNode> runs, long sequences) {
        return runs.stream().filter(run -> run.hasNonNull("closed")).count() >= sequences;
    }

    @Test
    void theServiceAgreesWithDecodeAndTrainsFromItsTopic() throws Exception {
        rig.serve("data", "--model", "examples/machines.yaml", "--threads", 2);
        Path events = Files.writeString(
                folder.resolve("events.csv"),
                Run.of("simulate", "examples/machines.yaml", "--events", 3000, "--keys", 10)
                        .out());
        rig.run("send", "machines", events, "--end", "--batch", 7, "--format", "json")
                .lines();
        Map<String, List<String>> paths = new HashMap<>();
        rig.read("decoded", runs -> closed(runs, 10))
                .forEach(run -> paths.computeIfAbsent(run.path("key").asText(), key -> new ArrayList<>())
                        .addAll(Collections.nCopies(
                                run.path("to").asInt() - run.path("from").asInt() + 1,
                                run.path("state").asText())));
        assertThat(IntStream.range(0, 3000)
                        .mapToObj(i -> paths.get("k" + i % 10).get(i / 10)))
                .isEqualTo(Run.of("decode", "examples/machines.yaml", events).column("decoded"));
        assertThat(rig.run("train", "examples/machines.yaml", "--from-topic", "-o", folder.resolve("topic.yaml"))
                        .err())
                .contains("events: 3000, sequences: 10")
                .isEqualTo(Run.of("train", "examples/machines.yaml", events, "-o", folder.resolve("file.yaml"))
                        .err());
        rig.send("observations", "k0", "{'model': 'machines', 'values': {'temperature': 'ERR'}}");
        assertThat(rig.run("train", "--from-topic", "-o", folder.resolve("new.yaml"))
                        .err())
                .contains("errors: negativeBinomial", "temperature: gaussian", "\"ERR\" is not a number", "states: 4");
    }

    @Test
    void modelsSwapWithoutARestartAndARestartUndoesNothing() throws Exception {
        Model first = Samples.two("");
        Model second = Samples.two(0.6, "");
        Instance instance = rig.serve("data", "--model", rig.file(first));
        rig.send("observations", "k", A);
        rig.read("beliefs", 1);
        rig.run("model", "put", rig.file(second)).lines();
        await().until(() -> Child.get(instance.url() + "api/models").body().contains(second.version()));
        instance.close();
        Instance again = rig.serve("data", "--model", rig.file(first));
        assertThat(Child.metric(Child.get(again.url() + "metrics").body(), "trellis_sequences_open"))
                .as("the gauge is right after a restart")
                .isEqualTo(1);
        rig.send("observations", "k", A);
        assertThat(rig.read("beliefs", 2))
                .extracting(
                        belief -> belief.path("version").asText(),
                        belief -> belief.path("index").asInt())
                .containsExactly(tuple(first.version(), 0), tuple(second.version(), 1));
        assertThat(rig.run("model", "rollback", "m").out()).contains(first.version());
        assertThat(rig.run("model", "list").out()).containsPattern("m +hmm +" + first.version());
        rig.run("model", "delete", "m").lines();
        assertThat(texts(rig.read("decoded", runs -> closed(runs, 1)), "closed"))
                .contains("model_deleted");
        assertThat(rig.run("send", "m", "examples/boxes.csv").err()).contains("there is no model \"m\"");
    }

    @Test
    void aLargeModelServesTheObservationSentRightAfterItsPut() throws Exception {
        rig.serve("data");
        Model large = RandomModels.model("large", RandomModels.standard("categorical", 1024));
        try (ModelStore store = ModelStore.open(rig.cluster)) {
            store.put(large);
            rig.send("observations", "k", "{'model': 'large', 'values': {'symbol': 'v1'}}");
        }
        assertThat(texts(rig.read("beliefs", 1), "version")).containsExactly(large.version());
        assertThat(rig.read("rejected", 0)).isEmpty();
    }

    @Test
    void oneKeyWrittenByTurnsFromKcatAndJavaIsOneSequence() throws Exception {
        assumeTrue(Child.installed("kcat"), "kcat is not installed");
        Instance instance = rig.serve("data", "--model", rig.file(Samples.two("")), "--format", "json");
        List<String> keys = RandomModels.names("pump/", 8);
        Path lines = Files.write(
                folder.resolve("lines"),
                keys.stream().map(key -> key + "=" + A.replace('\'', '"')).toList());
        for (int turn = 0; turn < 2; turn++) {
            assertThat(new Child(
                                    folder.resolve("kcat.log"),
                                    Map.of(),
                                    List.of(
                                            "kcat",
                                            "-P",
                                            "-b",
                                            Rig.address(),
                                            "-t",
                                            rig.name + ".observations",
                                            "-K=",
                                            "-l",
                                            lines))
                            .finish())
                    .isZero();
            keys.forEach(key -> rig.send("observations", key, A));
        }
        assertThat(rig.read("beliefs", 32).stream()
                        .collect(Collectors.groupingBy(belief -> belief.path("sequence"), Collectors.counting()))
                        .values())
                .hasSize(8)
                .containsOnly(4L);
        assertThat(rig.read(rig.name + ".rerouted", 1))
                .as("only what kcat put elsewhere is rerouted")
                .hasSizeBetween(1, 16);
        assertThat(Run.parse(Child.get(instance.url() + "api/models/m/keys/pump/3")
                                .body())
                        .path("index")
                        .asInt())
                .isEqualTo(3);
    }

    @Test
    void garbageAndRecordsAtTheBrokersLimitStopNothing() throws Exception {
        Instance instance = rig.serve("data", "--model", rig.file(Samples.two("")));
        for (String topic :
                List.of(".models", ".tallies", ".rerouted", ".labels", "-state-changelog", "-deadlines-changelog")) {
            rig.send(new ProducerRecord<>(rig.name + topic, 0, Samples.json("model/m"), Samples.json("garbage")));
        }
        instance.close();
        instance = rig.serve("another disk", "--default-model", "m");
        byte[] key = Samples.json("k");
        int away = (Topics.home(key, 4) + 1) % 4;
        rig.send(new ProducerRecord<>(
                rig.name + ".observations", away, key, Samples.json(A + " ".repeat(Limits.RECORD_BYTES - A.length()))));
        rig.send(new ProducerRecord<>(rig.name + ".observations", away, key, Samples.json("x".repeat(1_048_400))));
        rig.send(new ProducerRecord<>(rig.name + ".observations", new byte[] {-1}, Samples.json(A)));
        rig.send(new ProducerRecord<>(rig.name + ".observations", key, null));
        assertThat(texts(rig.read("rejected", 5), "reason"))
                .containsExactlyInAnyOrder("unreadable", "unreadable", "unreadable", "unreadable", "too_large");
        assertThat(rig.read("beliefs", 1)).hasSize(1);

        byte[] newer = ModelEntry.none("m").toBytes();
        newer[0] = StoredValue.LAST_FORMAT + 1;
        rig.send(new ProducerRecord<>(rig.name + ".models", Samples.json("model/m"), newer));
        assertThat(instance.service().failure().get(30, TimeUnit.SECONDS))
                .hasMessageContaining("Run the newer release");
        assertThat(Child.get(instance.url() + "live").statusCode()).isEqualTo(503);
    }

    @Test
    void aBacklogEndsNoSequenceAndSilenceOnAnEmptyPartitionDoes() throws Exception {
        rig.serve("data", "--model", rig.file(Samples.two("idleTimeout: 2s\ngrace: 500ms")))
                .close();
        long hourAgo = System.currentTimeMillis() - 3_600_000;
        try (KafkaProducer<byte[], byte[]> producer = rig.cluster.producer()) {
            IntStream.range(0, 3600).forEach(second -> {
                var unused = producer.send(new ProducerRecord<>(
                        rig.name + ".observations",
                        null,
                        hourAgo + 1000L * second,
                        Samples.json("live"),
                        Samples.json(A)));
            });
        }
        rig.serve("data", "--default-model", "m");
        rig.send("observations", "quiet", "{'time': 5, 'values': {'x': 'a'}}");
        assertThat(rig.read("decoded", runs -> closed(runs, 2)).stream().filter(run -> run.hasNonNull("closed")))
                .extracting(
                        run -> run.path("key").asText(),
                        run -> run.path("closed").asText(),
                        run -> run.path("to").asInt())
                .containsExactlyInAnyOrder(tuple("live", "idle", 3599), tuple("quiet", "idle", 0));
    }

    @Test
    void aRecordWithoutASensibleTimestampGetsThePresent() {
        for (long stamp : new long[] {-1, Instant.parse("2099-01-01T00:00:00Z").toEpochMilli()}) {
            long before = System.currentTimeMillis();
            assertThat(Topologies.timestamp(
                            new ConsumerRecord<>(
                                    "t",
                                    0,
                                    0,
                                    stamp,
                                    TimestampType.CREATE_TIME,
                                    0,
                                    0,
                                    null,
                                    null,
                                    new RecordHeaders(),
                                    Optional.empty()),
                            0))
                    .isBetween(before, System.currentTimeMillis());
        }
    }

    @Test
    void twoInstancesLearnOneModelAndAnswerForEachOthersKeys() throws Exception {
        Object[] flags = {
            "--model", rig.file(Samples.classifier("")), "--model", rig.file(Samples.two("")), "--token", "secret"
        };
        List<Instance> both = List.of(rig.serve("one", flags), rig.serve("two", flags));
        await().atMost(Duration.ofMinutes(2))
                .until(() -> both.stream()
                        .allMatch(one -> one.service().problem() == null
                                && Child.metric(one.service().meters().scrape(), "trellis_partitions") == 2));
        RandomGenerator random = new SplittableRandom(1);
        List<Event> events =
                Stream.generate(() -> Samples.labelled(random)).limit(5000).toList();
        try (Sender sender = new Sender(rig.cluster, "c", Format.AVRO, 1)) {
            events.forEach(event -> sender.send("k" + random.nextInt(100), event));
            sender.flush();
        }
        List<String> keys = List.of("a/b c", "ключ+?#%", "..", "k3", "k4", "k5", "k6");
        keys.forEach(key -> rig.send("observations", key, "{'model': 'm', 'values': {'x': 'b'}}"));
        rig.read("beliefs", keys.size());
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(Samples.counts(
                                ModelFiles.parse(rig.run("model", "get", "c").out())))
                        .containsExactly(
                                Samples.counts(Samples.batchFit(Samples.classifier(""), events)), within(1e-9)));
        for (Instance asked : both) {
            Function<String, HttpResponse<String>> get =
                    path -> Child.get(asked.url() + "api/models/m" + path, "Authorization", "Bearer secret");
            assertThat(keys.stream()
                            .map(key -> Run.parse(get.apply("/keys/"
                                            + URLEncoder.encode(key, UTF_8).replace("+", "%20"))
                                    .body()))
                            .toList())
                    .allMatch(view -> view.path("state").asText().equals("s1"))
                    .extracting(view -> view.path("key").asText())
                    .isEqualTo(keys);
            assertThat(get.apply("/keys/nobody").statusCode()).isEqualTo(404);
            assertThat(Run.parse(get.apply("").body()).at("/keys/s1").asInt()).isEqualTo(keys.size());
            assertThat(Run.parse(get.apply("/keys?prefix=k").body()).findValuesAsText("key"))
                    .containsExactly("k3", "k4", "k5", "k6");
        }
    }
}
