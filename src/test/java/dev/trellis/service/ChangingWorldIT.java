package dev.trellis.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.trellis.cli.Instance;
import dev.trellis.event.UserError;
import dev.trellis.service.cluster.Topics;
import dev.trellis.support.Child;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics, offsets and sources change under the service. It goes on without loss or repeat, or stops with the cause. */
class ChangingWorldIT {
    private static final String A = "{'values': {'x': 'a'}}";

    @TempDir
    Path folder;

    private Rig rig;
    private Path model;

    @BeforeEach
    void start() {
        rig = new Rig(folder);
        model = rig.file(Samples.two(""));
    }

    @AfterEach
    void stop() {
        rig.close();
    }

    private Instance serve(Object... flags) throws InterruptedException {
        return rig.serve(
                "data",
                Stream.concat(Stream.of("--model", model), Stream.of(flags)).toArray());
    }

    private Path sources(String... words) throws IOException {
        return Files.writeString(
                folder.resolve(String.join("-", words) + ".yaml"),
                Stream.of(words)
                        .map(word -> "{topic: " + rig.name + "." + word + ", model: m}")
                        .collect(Collectors.joining(", ", "sources: [", "]")));
    }

    /** Sends one event for each of eight keys. */
    private void round(String word) {
        RandomModels.names("k", 8).forEach(key -> rig.send(word, key, word.equals("observations") ? A : "{'x': 'a'}"));
    }

    /** Every key has had each index below this once. */
    private void assertRounds(int rounds) {
        assertThat(rig.read("beliefs", 8 * rounds).stream()
                        .map(belief -> belief.path("key").asText() + "#" + belief.path("index")))
                .containsExactlyInAnyOrderElementsOf(RandomModels.names("k", 8).stream()
                        .flatMap(key -> RandomModels.names(key + "#", rounds).stream())
                        .toList());
    }

    private static UserError failure(Instance instance) throws Exception {
        UserError cause = instance.service().failure().get(60, TimeUnit.SECONDS);
        assertThat(Child.get(instance.url() + "live").statusCode()).isEqualTo(503);
        return cause;
    }

    @Test
    void aStaticMemberThatComesBackWithAnotherSourceReadsIt() throws Exception {
        rig.create("one", 2);
        rig.create("two", 1);
        Instance instance = serve("--instance-id", "a", "--config", sources("one"));
        round("one");
        assertRounds(1);
        instance.close();
        round("two");
        serve("--instance-id", "a", "--config", sources("one", "two"));
        assertRounds(2);
    }

    @Test
    void aRollingUpdateAddsASource() throws Exception {
        rig.create("one", 2);
        rig.create("another", 2);
        Instance first = rig.serve("a", "--model", model, "--instance-id", "a", "--config", sources("one"));
        Instance second = rig.serve("b", "--instance-id", "b", "--config", sources("one"));
        round("one");
        assertRounds(1);
        second.close();
        second = rig.serve("b", "--instance-id", "b", "--config", sources("another", "one"));
        round("one");
        round("another");
        assertRounds(3);
        assertThat(first.service().isLive()).isTrue();
        first.close();
        rig.serve("a", "--instance-id", "a", "--config", sources("another", "one"));
        round("another");
        assertRounds(4);
        assertThat(second.service().isLive()).isTrue();
    }

    @Test
    void latestSetsOnlyWhereANewSourceBegins() throws Exception {
        rig.create("one", 3);
        round("one");
        Object[] flags = {"--config", sources("one"), "-X", "auto.offset.reset=latest"};
        model = rig.file(Samples.two("idleTimeout: 2s"));
        serve(flags).close();
        rig.send("one", "source", "{'x': 'a'}");
        rig.send("observations", "own", A);
        serve(flags);
        assertThat(rig.read(
                        "decoded",
                        runs -> runs.stream()
                                        .filter(run ->
                                                run.path("closed").asText().equals("idle"))
                                        .count()
                                == 2))
                .extracting(run -> run.path("key").asText())
                .containsOnly("source", "own");
    }

    @Test
    void aSourcesNewPartitionsAreReadFromTheirStart() throws Exception {
        rig.create("one", 1);
        serve("--config", sources("one"), "-X", "auto.offset.reset=latest", "-X", "metadata.max.age.ms=500");
        rig.grow(rig.name + ".one", 2);
        try (KafkaProducer<byte[], byte[]> producer = rig.cluster.producer()) {
            producer.send(new ProducerRecord<>(rig.name + ".one", 1, Samples.json("k"), Samples.json("{'x': 'a'}")))
                    .get();
        }
        assertThat(rig.read("beliefs", 1)).hasSize(1);
    }

    @Test
    void lostOffsetsAreRefusedUntilTheUserSaysWhereToGoOn() throws Exception {
        Instance instance = serve();
        round("observations");
        assertRounds(1);
        instance.close();
        await().ignoreExceptions()
                .until(() -> rig.admin(admin ->
                                admin.deleteConsumerGroups(List.of(rig.name)).all())
                        == null);
        assertThatThrownBy(this::serve)
                .hasMessageContainingAll(rig.name + ".observations", "has expired or was deleted", "--resume-at");
        serve("--resume-at", "latest").close();
        round("observations");
        serve();
        assertRounds(2);
    }

    @Test
    void retentionThatPassesTheCommittedOffsetIsRefused() throws Exception {
        serve().close();
        IntStream.range(0, 3).forEach(i -> rig.send("observations", "k", A));
        int home = Topics.home(Samples.json("k"), 4);
        rig.admin(admin -> admin.deleteRecords(
                        Map.of(new TopicPartition(rig.name + ".observations", home), RecordsToDelete.beforeOffset(2)))
                .all());
        assertThatThrownBy(this::serve)
                .hasMessageContaining(
                        "offsets 0 to 1 of partition " + home + " of " + rig.name + ".observations were deleted");
        serve("--resume-at", "earliest");
        assertThat(rig.read("beliefs", 1)).hasSize(1);
    }

    @Test
    void anInputThatIsCreatedAgainStopsItAndIsThenReadWhole() throws Exception {
        Instance instance = serve();
        round("observations");
        assertRounds(1);
        rig.delete("observations");
        rig.create("observations", 4);
        assertThat(failure(instance)).hasMessageContainingAll(rig.name + ".observations", "deleted");
        instance.close();
        round("observations");
        round("observations");
        serve("--resume-at", "earliest");
        assertRounds(3);
    }

    @Test
    void aDeletedOutputStopsItAndARestartRecovers() throws Exception {
        Instance instance = serve();
        rig.delete("beliefs");
        assertThat(failure(instance)).hasMessageContaining("the topic " + rig.name + ".beliefs was deleted");
        instance.close();
        round("observations");
        serve();
        assertRounds(1);
    }

    @Test
    void morePartitionsAreRefusedEvenIfEveryTopicHasThem() throws Exception {
        Instance instance = serve();
        rig.grow(rig.name + ".observations", 6);
        assertThat(failure(instance)).hasMessageContainingAll("observations now has 6 partitions", "a new --name");
        instance.close();
        assertThatThrownBy(this::serve)
                .hasMessageContainingAll("observations has 6 partitions", "has 4", "a new --name");
        rig.cluster.topics().copartitioned().stream()
                .filter(topic -> !topic.endsWith(".observations"))
                .forEach(topic -> rig.grow(topic, 6));
        assertThatThrownBy(() -> rig.serve("data", "--partitions", 6))
                .hasMessageContainingAll("has 6 partitions", "written for 4", "a new --name");
    }

    @Test
    void aDeletedChangelogIsRefused() throws Exception {
        serve().close();
        rig.admin(admin ->
                admin.deleteTopics(List.of(rig.name + "-state-changelog")).all());
        await().until(() -> !rig.admin(admin -> admin.listTopics().names()).contains(rig.name + "-state-changelog"));
        assertThatThrownBy(this::serve).hasMessageContaining("-state-changelog was deleted");
    }

    @Test
    void aRecordThatNeverCommitsFailsLivenessWithItsPlace() throws Exception {
        // No result fits this producer, so every attempt fails. The next one waits for the dead thread's session to
        // end.
        Instance instance = serve(
                "-X",
                "producer.max.request.size=150",
                "-X",
                "session.timeout.ms=6000",
                "-X",
                "transaction.timeout.ms=1000");
        rig.send("observations", "k", A);
        assertThat(failure(instance))
                .hasMessageContaining(
                        rig.name + ".observations, partition " + Topics.home(Samples.json("k"), 4) + ", offset 0");
    }
}
