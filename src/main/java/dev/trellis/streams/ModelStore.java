package dev.trellis.streams;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.engine.Deployed;
import dev.trellis.engine.Engine;
import dev.trellis.event.Text;
import dev.trellis.event.UserError;
import dev.trellis.model.Definition;
import dev.trellis.model.Model;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** Publishes, lists, exports, rolls back and deletes a cluster's models. */
public final class ModelStore implements AutoCloseable {
    private final Cluster cluster;
    private final ModelLog log;

    private ModelStore(Cluster cluster) {
        this.cluster = cluster;
        log = new ModelLog(cluster);
        log.readToEnd();
    }

    /** Reads the models topic, which must exist. */
    public static ModelStore open(Cluster cluster) {
        cluster.partitions(cluster.topics().models());
        return new ModelStore(cluster);
    }

    /** Reads the models topic, creating it if it is missing. */
    public static ModelStore create(Cluster cluster) {
        cluster.requireReachable();
        try (Admin admin = cluster.admin()) {
            new TopicSetup(cluster, admin).ensureModels();
        }
        return new ModelStore(cluster);
    }

    /** The entries of the models in service. */
    public List<ModelEntry> list() {
        return log.entries().values().stream()
                .filter(entry -> entry.active().isPresent())
                .toList();
    }

    public ModelEntry entry(String name) {
        return log.entries().getOrDefault(name, ModelEntry.none(name));
    }

    private ModelEntry.Release active(String name) {
        return entry(name)
                .active()
                .orElseThrow(() -> new UserError("there is no model " + Text.quote(name) + "; "
                        + (list().isEmpty()
                                ? "`trellis model put FILE` publishes one"
                                : "there are "
                                        + Text.list(list().stream()
                                                .map(ModelEntry::name)
                                                .toList()))));
    }

    /** The active version, as it was published. */
    public Model get(String name) {
        return log.load(name, active(name).version());
    }

    /** The active version, with what every partition has learned folded in. */
    public Model learned(String name) {
        Deployed deployed = log.load(name, active(name));
        if (deployed.model().definition().learns() == null) {
            return deployed.model();
        }
        try (Admin admin = cluster.admin();
                TallyFeed feed = new TallyFeed(cluster)) {
            if (cluster.partitionCount(admin, cluster.topics().tallies()).isPresent()) {
                feed.readToEnd();
            }
            return Engine.fold(deployed, feed.board(deployed.lineage()));
        }
    }

    /** Makes a version the active one, and returns whether that changed anything. */
    public boolean put(Model model) {
        Optional<ModelEntry.Release> before = entry(model.name()).active();
        if (before.filter(release -> release.version().equals(model.version())).isPresent()) {
            return false;
        }
        ModelEntry.Release release = before.filter(earlier -> continues(model, earlier))
                .map(earlier -> new ModelEntry.Release(
                        model.definition().kind(), model.version(), earlier.lineage(), earlier.base()))
                .orElseGet(() -> new ModelEntry.Release(
                        model.definition().kind(),
                        model.version(),
                        UUID.randomUUID().toString(),
                        model.version()));
        try (KafkaProducer<byte[], byte[]> producer = cluster.producer()) {
            ModelRecords.split(model).stream()
                    .map(part -> send(producer, part.key(), part.toBytes()))
                    .toList()
                    .forEach(cluster::await);
            write(producer, entry(model.name()).with(release));
        }
        return true;
    }

    private boolean continues(Model model, ModelEntry.Release earlier) {
        Definition.Learns learns = model.definition().learns();
        return learns != null
                && learns.continues(log.load(model.name(), earlier.base()).definition(), earlier.lineage());
    }

    /** Goes back one release, and returns its version. */
    public String rollback(String name) {
        active(name);
        int releases = entry(name).history().size();
        if (releases == 1) {
            throw new UserError("the model " + name + " has no earlier version");
        }
        try (KafkaProducer<byte[], byte[]> producer = cluster.producer()) {
            write(producer, entry(name).keeping(releases - 1));
        }
        return active(name).version();
    }

    public void delete(String name) {
        active(name);
        try (KafkaProducer<byte[], byte[]> producer = cluster.producer()) {
            write(producer, entry(name).keeping(0));
            log.partKeys(name).stream()
                    .map(key -> send(producer, key, null))
                    .toList()
                    .forEach(cluster::await);
        }
    }

    private void write(KafkaProducer<byte[], byte[]> producer, ModelEntry entry) {
        cluster.await(send(producer, ModelRecords.entryKey(entry.name()), entry.toBytes()));
        log.readToEnd();
    }

    private Future<RecordMetadata> send(KafkaProducer<byte[], byte[]> producer, String key, byte @Nullable [] value) {
        return producer.send(new ProducerRecord<>(cluster.topics().models(), 0, key.getBytes(UTF_8), value));
    }

    @Override
    public void close() {
        log.close();
    }
}
