package dev.trellis.streams;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.Deployed;
import dev.trellis.event.Stored;
import dev.trellis.event.UserError;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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
final class Catalog implements Models, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Catalog.class);

    private final Cluster cluster;
    private final Admin admin;
    private final ModelLog log;
    private final Map<String, ModelEntry> applied = new ConcurrentHashMap<>();
    private final Map<String, Deployed> active = new ConcurrentHashMap<>();

    /** For each input partition, an offset below which every record came before all that has been read here. */
    private final Map<TopicPartition, Long> covered = new ConcurrentHashMap<>();

    private long position;

    /** Whether a new version may be on its way in. Records then wait for it, because they may be meant for it. */
    private volatile boolean loading;

    Catalog(Cluster cluster, Admin admin) {
        this.cluster = cluster;
        this.admin = admin;
        log = new ModelLog(cluster);
        log.readToEnd();
        apply();
    }

    /** One step of following the topic, on the thread that does so. */
    void follow() {
        if (log.poll()) {
            loading = true;
            log.readToEnd();
        }
        apply();
    }

    private void apply() {
        for (ModelEntry entry : log.entries().values()) {
            if (!entry.equals(applied.get(entry.name()))) {
                entry.active()
                        .ifPresentOrElse(release -> load(entry.name(), release), () -> active.remove(entry.name()));
                applied.put(entry.name(), entry);
            }
        }
        long reached = log.position();
        synchronized (this) {
            position = reached;
            loading = false;
            notifyAll();
        }
    }

    private void load(String name, ModelEntry.Release release) {
        try {
            active.put(name, log.load(name, release));
            LOG.info("Model {} is at version {}", name, release.version());
        } catch (Stored.TooNew e) {
            throw e;
        } catch (UserError e) {
            LOG.error("Version {} of the model {} is not in service: {}", release.version(), name, e.getMessage());
        }
    }

    @Override
    public @Nullable Deployed find(String name) {
        return active.get(name);
    }

    @Override
    public @Nullable Deployed findFor(String name, TopicPartition partition, long offset) {
        if (loading) {
            awaitPosition(0);
        }
        Deployed known = active.get(name);
        if (known != null) {
            return known;
        }
        while (offset >= covered.getOrDefault(partition, 0L)) {
            try {
                catchUp(partition, offset);
            } catch (UserError e) {
                if (!Background.isPassing(e)) {
                    throw e;
                }
            }
        }
        return active.get(name);
    }

    /** The input's end is taken first, so that one round trip serves for a whole backlog of unknown models. */
    private void catchUp(TopicPartition partition, long offset) {
        long inputEnd = end(partition);
        awaitPosition(end(new TopicPartition(cluster.topics().models(), 0)));
        covered.put(partition, Math.max(inputEnd, offset + 1));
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

    private long end(TopicPartition partition) {
        return requireNonNull(cluster.ends(admin, List.of(partition)).get(partition));
    }

    @Override
    public Collection<Deployed> all() {
        return active.values();
    }

    @Override
    public boolean deleted(String name) {
        ModelEntry entry = applied.get(name);
        return entry != null && entry.active().isEmpty();
    }

    @Override
    public void close() {
        log.close();
    }
}
