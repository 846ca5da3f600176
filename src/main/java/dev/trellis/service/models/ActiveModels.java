package dev.trellis.service.models;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.UserError;
import dev.trellis.service.cluster.BackgroundLoop;
import dev.trellis.service.cluster.Cluster;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows the models topic for the service. It is not a global store, because nothing would then order a new model
 * before the observation that needs it.
 */
public final class ActiveModels implements Models, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ActiveModels.class);

    private final Cluster cluster;
    private final Admin admin;
    private final ModelLog log;
    private final Map<String, ModelEntry> applied = new ConcurrentHashMap<>();
    private final Map<String, DeployedModel> active = new ConcurrentHashMap<>();

    /** For each input partition, an offset such that every model published before a record below it has been read. */
    private final Map<TopicPartition, Long> covered = new ConcurrentHashMap<>();

    private final Map<String, String> refusals = new ConcurrentHashMap<>();
    private final Map<String, Long> heapBytes = new HashMap<>();
    private final long heapBudget;
    private volatile SourceSet sources = SourceSet.NONE;
    private long position;

    /** Whether a new version may be on its way in. Records then wait for it, because they may be meant for it. */
    private volatile boolean loading;

    /** Takes the bytes of heap that all models together may use. */
    public ActiveModels(Cluster cluster, Admin admin, long heapBudget) {
        this.heapBudget = heapBudget;
        this.cluster = cluster;
        this.admin = admin;
        log = new ModelLog(cluster);
        try {
            log.readToEnd();
            apply();
        } catch (RuntimeException e) {
            log.close();
            throw e;
        }
    }

    /** One step of following the topic, on the thread that does so. */
    public void follow() {
        if (log.poll()) {
            loading = true;
            log.readToEnd();
        }
        apply();
    }

    private void apply() {
        List<ModelEntry> changed = log.entries().stream()
                .filter(entry -> !entry.equals(applied.get(entry.name())))
                .toList();
        if (!changed.isEmpty()) {
            changed.forEach(this::withdrawIfDeleted);
            // A change may have made room for a model that was refused.
            load(log.entries().stream()
                    .filter(entry -> entry.active().isPresent()
                            && (refusals.containsKey(entry.name()) || !entry.equals(applied.get(entry.name()))))
                    .toList());
            changed.forEach(entry -> applied.put(entry.name(), entry));
        }
        sources = log.sources();
        long reached = log.position();
        synchronized (this) {
            position = reached;
            loading = false;
            notifyAll();
        }
    }

    private void withdrawIfDeleted(ModelEntry entry) {
        if (entry.active().isEmpty()) {
            refusals.remove(entry.name());
        }
        active.computeIfPresent(entry.name(), (name, deployed) -> entry.deleted(deployed.id()) ? null : deployed);
    }

    /** A version that does not fit leaves the one before it in service, if that is loaded. */
    private void load(List<ModelEntry> entries) {
        heapBytes.keySet().retainAll(active.keySet());
        long used = heapBytes.values().stream().mapToLong(bytes -> bytes).sum();
        ModelLoader loader = new ModelLoader(
                log,
                entries.stream()
                        .flatMap(entry -> entry.activeVersions().stream())
                        .toList(),
                heapBudget - used);
        for (ModelEntry entry : entries) {
            loader.refusal(entry).ifPresentOrElse(cause -> refuse(entry, cause), () -> activate(loader.deploy(entry)));
        }
    }

    private void refuse(ModelEntry entry, String cause) {
        refusals.put(entry.name(), cause);
        LOG.error("Not in service: {}", cause);
    }

    private void activate(DeployedModel deployed) {
        active.put(deployed.name(), deployed);
        refusals.remove(deployed.name());
        heapBytes.put(
                deployed.name(),
                Stream.of(deployed.model(), deployed.base())
                        .distinct()
                        .mapToLong(model -> ModelMemory.loaded(model.definition()))
                        .sum());
        LOG.info("Model {} is at version {}", deployed.name(), deployed.model().version());
    }

    public SourceSet sources() {
        return sources;
    }

    @Override
    public @Nullable String refusal(String name) {
        return refusals.get(name);
    }

    @Override
    public @Nullable DeployedModel find(String name) {
        return active.get(name);
    }

    @Override
    public @Nullable DeployedModel findFor(String name, TopicPartition partition, long offset) {
        if (loading) {
            awaitPosition(0);
        }
        DeployedModel known = active.get(name);
        if (known != null) {
            return known;
        }
        if (offset >= covered.getOrDefault(partition, 0L)) {
            // The input's end is taken first, so that one round trip serves for a whole backlog of unknown models.
            long inputEnd = end(partition);
            catchUp();
            covered.put(partition, Math.max(inputEnd, offset + 1));
        }
        return active.get(name);
    }

    private void catchUp() {
        awaitPosition(end(new TopicPartition(cluster.topics().models(), 0)));
    }

    private synchronized void awaitPosition(long wanted) {
        try {
            while (loading || position < wanted) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptException(e);
        }
    }

    /** A partition's end offset. It retries for as long as Kafka is unavailable. */
    private long end(TopicPartition partition) {
        while (true) {
            try {
                return requireNonNull(cluster.ends(admin, List.of(partition)).get(partition));
            } catch (UserError e) {
                if (!BackgroundLoop.isPassing(e)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public Collection<DeployedModel> all() {
        return active.values();
    }

    @Override
    public boolean deleted(ModelId model) {
        ModelEntry entry = applied.get(model.name());
        return entry != null && entry.deleted(model);
    }

    /** The partition's last owner may have known of a release that has not been read here, so this reads the topic to its end before it says yes. */
    @Override
    public boolean superseded(ModelId model, String lineage) {
        if (keepsLearning(model, lineage)) {
            return false;
        }
        catchUp();
        return !keepsLearning(model, lineage);
    }

    private boolean keepsLearning(ModelId model, String lineage) {
        ModelEntry entry = applied.get(model.name());
        return entry == null || entry.keepsLearning(lineage);
    }

    @Override
    public void close() {
        log.close();
    }
}
