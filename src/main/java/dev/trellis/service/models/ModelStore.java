package dev.trellis.service.models;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Engine;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import dev.trellis.model.Definition;
import dev.trellis.model.Model;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.TopicIdentity;
import dev.trellis.service.cluster.TopicSetup;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Publishes, lists, exports, rolls back and deletes a cluster's models. */
public final class ModelStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ModelStore.class);

    private final Cluster cluster;
    private final ModelLog log;
    private @Nullable KafkaProducer<byte[], byte[]> producer;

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
        return log.entries().stream()
                .filter(entry -> entry.active().isPresent())
                .toList();
    }

    ModelEntry entry(String name) {
        return log.written(name).entry();
    }

    public ModelEntry.Release active(String name) {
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
        return log.load(new ModelLog.Version(name, active(name).version()));
    }

    /** The active version, with what every partition has learned folded in. */
    public Model learned(String name) {
        active(name);
        DeployedModel deployed = entry(name)
                .deploy(entry(name).activeVersions().stream().collect(Collectors.toMap(version -> version, log::load)));
        if (deployed.model().definition().learns() == null) {
            return deployed.model();
        }
        try (Admin admin = cluster.admin();
                ShardFeed feed = new ShardFeed(cluster)) {
            if (cluster.partitionCount(admin, cluster.topics().tallies()).isPresent()) {
                feed.readToEnd();
            }
            return Engine.fold(deployed, feed.published(deployed.lineage()));
        }
    }

    /** Makes a version the active one, and returns whether that changed anything. */
    public boolean put(Model model) {
        return putAll(List.of(model));
    }

    /** Publishes the versions that were never seen before, so that a restart undoes no swap, rollback or deletion. */
    public void putNew(List<Model> models) {
        Map<Boolean, List<Model>> byNeed = models.stream()
                .collect(Collectors.partitioningBy(
                        model -> isActive(model) || !entry(model.name()).seen().contains(model.version())));
        requireNonNull(byNeed.get(false))
                .forEach(model -> LOG.warn(
                        "The file of the model {} holds version {}, which was replaced or deleted since; `trellis model put` brings it back",
                        model.name(),
                        model.version()));
        putAll(requireNonNull(byNeed.get(true)));
    }

    private boolean isActive(Model model) {
        return entry(model.name())
                .active()
                .filter(release -> release.version().equals(model.version()))
                .isPresent();
    }

    private boolean putAll(List<Model> models) {
        List<Model> needed = models.stream()
                .filter(model -> !isActive(model) || !log.has(new ModelLog.Version(model.name(), model.version())))
                .toList();
        if (needed.isEmpty()) {
            return false;
        }
        String topicId = topicId();
        Map<String, Change> changes = new LinkedHashMap<>();
        needed.forEach(model ->
                changes.put(model.name(), (entry, offset) -> withRelease(entry, model, topicId + "/" + offset)));
        await(needed.stream()
                .flatMap(model -> ModelRecords.split(model).stream())
                .map(part -> send(part.key(), part.toBytes())));
        change(changes);
        return true;
    }

    private String topicId() {
        try (Admin admin = cluster.admin()) {
            return cluster.describe(admin, List.of(cluster.topics().models())).values().stream()
                    .map(TopicIdentity::id)
                    .collect(Collectors.joining());
        }
    }

    /**
     * The entry with a model as its active version. A new lineage is named after the position of the entry that it follows, so
     * instances that publish a model at the same moment agree on it, and no other cluster's has the name.
     */
    private ModelEntry withRelease(ModelEntry entry, Model model, String place) {
        Optional<ModelEntry.Release> before = entry.active();
        if (before.filter(release -> release.version().equals(model.version())).isPresent()) {
            return entry;
        }
        String kind = model.definition().kind();
        String lineage = UUID.nameUUIDFromBytes((place + "/" + model.version()).getBytes(UTF_8))
                .toString();
        return entry.with(before.filter(earlier -> continues(model, earlier))
                .map(earlier -> new ModelEntry.Release(kind, model.version(), earlier.lineage(), earlier.base()))
                .orElseGet(() -> new ModelEntry.Release(kind, model.version(), lineage, model.version())));
    }

    private boolean continues(Model model, ModelEntry.Release earlier) {
        Definition.Learns learns = model.definition().learns();
        if (learns == null) {
            return false;
        }
        Model base;
        try {
            base = log.load(new ModelLog.Version(model.name(), earlier.base()));
        } catch (UserError e) {
            LOG.warn("The new version learns from the start, because Trellis {}", e.getMessage());
            return false;
        }
        return learns.continues(base.definition(), earlier.lineage());
    }

    /** Makes these the sources of every instance, and returns whether that changed them. */
    public boolean putSources(SourceSet sources) {
        boolean differ = !log.sources().equals(sources);
        if (differ) {
            await(Stream.of(send(SourceSet.KEY, sources.toBytes())));
        }
        return differ;
    }

    /** Goes back one release, and returns its version. */
    public String rollback(String name) {
        active(name);
        int releases = entry(name).history().size();
        if (releases == 1) {
            throw new UserError("the model " + name + " has no earlier version");
        }
        change(Map.of(
                name, (entry, offset) -> entry.keeping(Math.min(entry.history().size(), releases - 1))));
        return active(name).version();
    }

    public void delete(String name) {
        active(name);
        change(Map.of(name, (entry, offset) -> entry.keeping(0)));
        await(log.partKeys(name).stream().map(key -> send(key, null)));
    }

    /** Computes a new entry from the current one and the offset of its record. */
    private interface Change {
        ModelEntry apply(ModelEntry entry, long offset);
    }

    /** Writes changed entries. If a write overwrote a concurrent writer's entry, the change is applied again on top of that entry. */
    private void change(Map<String, Change> changes) {
        Map<String, ModelEntry> bases = new HashMap<>();
        changes.keySet().forEach(name -> bases.put(name, entry(name)));
        while (!bases.isEmpty()) {
            Map<String, ModelEntry> made = new HashMap<>();
            bases.forEach((name, base) -> made.put(
                    name,
                    requireNonNull(changes.get(name))
                            .apply(base, log.written(name).offset())));
            Map<String, Future<RecordMetadata>> sent = new HashMap<>();
            made.forEach((name, entry) -> sent.put(name, send(ModelRecords.entryKey(name), entry.toBytes())));
            await(sent.values().stream());
            sent.forEach((name, place) -> bases.compute(
                    name,
                    (same, base) ->
                            overwritten(log.written(name), cluster.await(place).offset(), base)));
        }
    }

    /** Another writer's entry that the record at an offset replaced, or null. A still later writer does its own retry. */
    private static @Nullable ModelEntry overwritten(ModelLog.Written last, long offset, @Nullable ModelEntry base) {
        return last.offset() != offset
                        || last.replaced().equals(base)
                        || last.replaced().equals(last.entry())
                ? null
                : last.replaced();
    }

    private Future<RecordMetadata> send(String key, byte @Nullable [] value) {
        if (producer == null) {
            producer = cluster.producer();
        }
        return producer.send(new ProducerRecord<>(cluster.topics().models(), 0, key.getBytes(UTF_8), value));
    }

    /** Waits until some records are written and have been read back. */
    private void await(Stream<Future<RecordMetadata>> records) {
        log.readTo(records.toList().stream()
                .mapToLong(record -> cluster.await(record).offset() + 1)
                .max()
                .orElse(0));
    }

    @Override
    public void close() {
        if (producer != null) {
            producer.close(Cluster.PATIENCE);
        }
        log.close();
    }
}
