package dev.trellis.service.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelId;
import dev.trellis.model.Model;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No service runs here: the test takes each step of following the models topic itself. */
class ActiveModelsIT {
    private static final long AMPLE_HEAP = 1 << 28;

    private final Model first = Samples.two("");
    private Rig rig;
    private Admin admin;
    private ModelStore store;

    @BeforeEach
    void start(@TempDir Path folder) {
        rig = new Rig(folder);
        admin = rig.cluster.admin();
        store = ModelStore.create(rig.cluster);
    }

    @AfterEach
    void stop() {
        store.close();
        admin.close();
        rig.close();
    }

    private static void followUntil(ActiveModels models, Callable<Boolean> condition) {
        await().pollInSameThread().until(() -> {
            models.follow();
            return condition.call();
        });
    }

    @Test
    void aSwapKeepsTheGenerationAndAPutAfterADeleteBeginsTheNext() {
        store.put(first);
        try (ActiveModels models = new ActiveModels(rig.cluster, admin, AMPLE_HEAP)) {
            assertThat(models.find("m").model().version()).isEqualTo(first.version());

            Model second = Samples.two(0.7, "");
            store.put(second);
            followUntil(models, () -> models.find("m").model().version().equals(second.version()));
            assertThat(models.find("m").id()).isEqualTo(ModelId.first("m"));
            assertThat(models.deleted(ModelId.first("m"))).isFalse();

            store.delete("m");
            store.put(first);
            followUntil(models, () -> models.find("m") != null && models.deleted(ModelId.first("m")));
            assertThat(models.find("m").id()).isEqualTo(new ModelId("m", 1));
            assertThat(models.deleted(new ModelId("m", 1))).isFalse();
            assertThat(models.deleted(ModelId.first("unknown"))).isFalse();
        }
    }

    @Test
    void aRecordWaitsForAModelThatWasPublishedBeforeIt() {
        rig.create("observations", 1);
        TopicPartition input = new TopicPartition(rig.name + ".observations", 0);
        try (ActiveModels models = new ActiveModels(rig.cluster, admin, AMPLE_HEAP)) {
            store.put(first);
            rig.send("observations", "k", "{}");
            assertThat(models.find("m")).isNull();
            CompletableFuture<DeployedModel> found = CompletableFuture.supplyAsync(() -> models.findFor("m", input, 0));
            followUntil(models, found::isDone);
            assertThat(found.join().model().version()).isEqualTo(first.version());
            assertThat(models.findFor("unknown", input, 0)).isNull();
        }
    }

    @Test
    void aModelThatDoesNotFitTheHeapIsRefusedButNotTakenAsDeleted() {
        store.put(first);
        try (ActiveModels models = new ActiveModels(rig.cluster, admin, 1)) {
            assertThat(models.all()).isEmpty();
            assertThat(models.refusal("m")).contains("heap");
            assertThat(models.deleted(ModelId.first("m"))).isFalse();
        }
    }
}
