package dev.trellis.service.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.trellis.cli.Instance;
import dev.trellis.engine.state.ModelId;
import dev.trellis.model.Definition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.client.TopicReader;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Models come, go and fail to load, on a real broker. */
class ModelLifecycleIT {
    private static final String A = "{'model': 'm', 'values': {'x': 'a'}}";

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

    /** The lineages that have a shard on the tallies topic. */
    private Set<String> lineages() {
        Set<String> shards = new HashSet<>();
        try (TopicReader reader =
                new TopicReader(rig.cluster, rig.cluster.topics().tallies())) {
            reader.readToEnd(record -> {
                String key = new String(record.key(), UTF_8);
                if (record.value() == null) {
                    shards.remove(key);
                } else {
                    shards.add(key);
                }
            });
        }
        return shards.stream().map(key -> key.substring(0, key.indexOf('/'))).collect(Collectors.toSet());
    }

    private void awaitLineages(String... wanted) {
        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(lineages()).containsExactlyInAnyOrder(wanted));
    }

    @Test
    void aDeleteEndsEverySequenceAndAllLearningHoweverSoonThePutFollows() throws Exception {
        Model model = Samples.two("learn: true");
        Instance instance = rig.serve("data", "--model", rig.file(model));
        List<String> keys = RandomModels.names("k", 40);
        keys.forEach(key -> rig.send("observations", key, "{'columns': {'x': [" + "'a', ".repeat(19) + "'a']}}"));
        rig.read("beliefs", 40);
        await().atMost(Duration.ofSeconds(30)).until(() -> !lineages().isEmpty());
        try (ModelStore store = ModelStore.open(rig.cluster)) {
            store.delete("m");
            store.put(model);
        }
        await().until(() -> instance.service().models().deleted(ModelId.first("m")));
        keys.subList(0, 20).forEach(key -> rig.send("observations", key, A));
        assertThat(rig.read("beliefs", 60).stream()
                        .filter(belief -> belief.path("index").asInt() == 0))
                .hasSize(20);
        rig.read(
                "decoded",
                runs -> runs.stream()
                                .filter(run -> run.path("closed").asText().equals("model_deleted"))
                                .count()
                        == 40);
        awaitLineages();
    }

    @Test
    void learningIsKeptForOneRollbackAndThenFreed() throws Exception {
        Instance instance = rig.serve("data");
        List<String> lineages = new ArrayList<>();
        try (ModelStore store = ModelStore.open(rig.cluster)) {
            for (String field : List.of("a", "b", "c")) {
                Model model = ModelFiles.parse(
                        "{name: c, kind: classifier, features: [{type: categorical, fields: [" + field + "]}]}");
                store.put(model);
                lineages.add(store.active("c").lineage());
                await().ignoreExceptions()
                        .until(() -> instance.service()
                                .models()
                                .find("c")
                                .model()
                                .version()
                                .equals(model.version()));
                rig.send("observations", "k", "{'model': 'c', 'label': 'x', 'values': {'" + field + "': 'v'}}");
                rig.read("classifications", lineages.size());
            }
            awaitLineages(lineages.get(1), lineages.get(2));
            store.rollback("c");
            awaitLineages(lineages.get(1));
        }
    }

    @Test
    void aVersionThatCannotBeLoadedStopsItAndKeepsTheState() throws Exception {
        Model model = Samples.two("idleTimeout: 1h");
        Instance instance = rig.serve("data", "--model", rig.file(model));
        rig.send("observations", "k", A);
        rig.read("beliefs", 1);
        ModelRecords.Part later =
                new ModelRecords.Part("m", "later", 0, 1, Samples.json("{'name': 'm', 'kind': 'novel'}"));
        rig.send(new ProducerRecord<>(rig.name + ".models", Samples.json(later.key()), later.toBytes()));
        try (ModelStore store = ModelStore.open(rig.cluster)) {
            rig.send(new ProducerRecord<>(
                    rig.name + ".models",
                    Samples.json("model/m"),
                    store.entry("m")
                            .with(new ModelEntry.Release("novel", "later", "l", "later"))
                            .toBytes()));
        }
        assertThat(instance.service().failure().get(30, TimeUnit.SECONDS))
                .hasMessageContainingAll("cannot load version later of the model m", "novel");
        instance.close();
        assertThatThrownBy(() -> rig.serve("data")).hasMessageContaining("cannot load version later");
        rig.run("model", "rollback", "m").lines();
        rig.serve("data");
        rig.send("observations", "k", A);
        assertThat(rig.read("beliefs", 2).get(1).path("index").asInt()).isEqualTo(1);
    }

    @Test
    void writersThatRaceAgreeOnOneLineageAndLoseNoRelease() {
        Model first = Samples.two("");
        try (ModelStore one = ModelStore.create(rig.cluster);
                ModelStore other = ModelStore.create(rig.cluster)) {
            one.putNew(List.of(first));
            other.putNew(List.of(first));
            assertThat(other.entry("m")).isEqualTo(one.entry("m"));
            one.put(Samples.two(0.8, ""));
            other.put(Samples.two(0.7, ""));
            assertThat(other.entry("m").history())
                    .extracting(ModelEntry.Release::version)
                    .containsExactly(
                            first.version(),
                            Samples.two(0.8, "").version(),
                            Samples.two(0.7, "").version());
        }
    }

    @Test
    void twoThousandModelsAreServed() throws Exception {
        Path models = Files.createDirectory(folder.resolve("models"));
        Definition definition = Samples.two("").definition();
        RandomModels.names("m", 2000)
                .forEach(name -> ModelFiles.write(Model.of(name, definition), models.resolve(name + ".json")));
        Instance instance = rig.serve("data", "--model", models);
        rig.send("observations", "k", "{'model': 'm1999', 'values': {'x': 'a'}}");
        assertThat(rig.read("beliefs", 1)).hasSize(1);
        assertThat(instance.service().models().all()).hasSize(2000);
    }

    @Test
    void aModelThatTheHeapHasNoRoomForIsRefusedUntilThereIsSome() {
        Model first = RandomModels.model("first", RandomModels.standard("categorical", 256));
        long budget = 3 * ModelMemory.loaded(first.definition()) / 2;
        TopicPartition input = new TopicPartition(rig.cluster.topics().models(), 0);
        try (ModelStore store = ModelStore.create(rig.cluster);
                Admin admin = rig.cluster.admin()) {
            store.put(first);
            store.put(Model.of("second", first.definition()));
            try (ActiveModels models = new ActiveModels(rig.cluster, admin, budget)) {
                assertThat(models.require("first", input, 0)).isNotNull();
                assertThatThrownBy(() -> models.require("second", input, 0))
                        .hasMessageContainingAll("the model second needs", "-Xmx");
                assertThat(models.deleted(ModelId.first("second"))).isFalse();
                store.delete("first");
                await().until(() -> {
                    models.follow();
                    return models.find("second") != null;
                });
            }
        }
    }
}
