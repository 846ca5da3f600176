package dev.trellis.service;

import dev.trellis.event.UserError;
import dev.trellis.service.cluster.BackgroundLoop;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.TopicSetup;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.metrics.Meters;
import dev.trellis.service.metrics.RuntimeMeters;
import dev.trellis.service.models.ActiveModels;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.models.Models;
import dev.trellis.service.models.ShardFeed;
import dev.trellis.service.models.SourceSet;
import dev.trellis.service.topology.Lookups;
import dev.trellis.service.topology.OpenPartitions;
import dev.trellis.service.topology.TopologyContext;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Framing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running instance: Kafka Streams and the threads that feed it. It recovers by itself or fails for good. */
public final class Service implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Service.class);
    private static final Duration WATERMARK_PAUSE = Duration.ofMillis(250);
    private static final Duration TOPICS_PAUSE = Duration.ofMillis(500);

    private final Cluster cluster;
    private final ArrayDeque<AutoCloseable> parts;
    private final ActiveModels models;
    private final InputWatermark watermark;
    private final Health health;
    private final Meters meters;
    private final RuntimeMeters runtime;
    private final StreamsClient client;
    private final Lookups lookups;

    /** Prepares the topics and models, and starts. Nothing is left running if that fails. */
    public static Service start(Cluster cluster, ServiceSettings settings) {
        ArrayDeque<AutoCloseable> parts = new ArrayDeque<>();
        try {
            return new Service(cluster, settings, parts);
        } catch (RuntimeException e) {
            closeAll(parts);
            throw e instanceof KafkaException ? cluster.explain(e) : e;
        }
    }

    private Service(Cluster cluster, ServiceSettings settings, ArrayDeque<AutoCloseable> parts) {
        this.cluster = cluster;

        this.parts = parts;
        cluster.requireReachable();
        Admin admin = cluster.admin();
        parts.push(() -> admin.close(Duration.ZERO));
        int partitions = new TopicSetup(cluster, admin).ensureAll(settings.partitions(), settings.usualPartitions());
        Framing framing = cluster.framing(settings.format(), Channel.OUTPUTS);
        publish(settings, admin);
        models = keep(new ActiveModels(cluster, admin, Runtime.getRuntime().maxMemory() / 2));
        ShardFeed shards = keep(new ShardFeed(cluster));
        shards.readToEnd();
        watermark = keep(new InputWatermark(cluster, admin));
        health = new Health(cluster, watermark, settings.advertised());
        meters = new Meters(models);
        runtime = new RuntimeMeters(meters.registry());
        TopologyContext wiring = new TopologyContext(
                cluster.topics(),
                partitions,
                models,
                settings.defaultModel(),
                shards::published,
                watermark::drainedUntil,
                settings.format(),
                framing,
                cluster.registry(),
                meters,
                new OpenPartitions(),
                Runtime.getRuntime().maxMemory() / 4 / partitions);
        keep(new BackgroundLoop("models", Duration.ZERO, models::follow, health::fail));
        keep(new BackgroundLoop("tallies", Duration.ZERO, shards::follow, health::fail));
        keep(new BackgroundLoop("progress", WATERMARK_PAUSE, watermark::update, health::fail));
        client = keep(new StreamsClient(cluster, admin, wiring, settings, new Hooks()));
        lookups = new Lookups(client::streams, wiring, settings.advertised());
        startStreams();
    }

    private <T extends AutoCloseable> T keep(T part) {
        parts.push(part);
        return part;
    }

    /** Publishes this instance's models and sources, once it is sure that they can be served. */
    private void publish(ServiceSettings settings, Admin admin) {
        SourceSet sources = SourceSet.of(settings.sources());
        sources.topics().forEach(this::requireUsableAsSource);
        try (ModelStore store = ModelStore.open(cluster)) {
            store.putNew(settings.models());
            // A misspelt name would have a whole topic rejected, and its offsets committed.
            settings.sources().stream()
                    .flatMap(source -> source.models().stream())
                    .forEach(store::active);
            new InputPositions(cluster, admin).prepare(sources.topics(), settings.resumeAt());
            if (store.putSources(sources)) {
                LOG.info("The sources of all instances now read: {}", sources.topics());
            }
        }
    }

    private void requireUsableAsSource(String topic) {
        Topics topics = cluster.topics();
        if (topics.inputs().contains(topic)
                || topics.stores().contains(topic)
                || topic.equals(topics.of(Channel.REJECTED))) {
            throw new UserError("the topic " + topic + " is the service's own, and cannot be a source");
        }
        cluster.partitions(topic);
    }

    private void startStreams() {
        runtime.watch(client::streams);
        runtime.gauge("trellis.ready", "1 while this instance is processing", () -> problem() == null ? 1 : 0);
        if (cluster.registry() != null) {
            keep(cluster.registry()).waitOutOutages();
        }
        client.follow(models.sources());
        keep(new BackgroundLoop("topics", TOPICS_PAUSE, () -> client.follow(models.sources()), health::fail));
        StallDetector stalls = new StallDetector(cluster.topics(), 2 * client.recoverySeconds());
        keep(new BackgroundLoop(
                "health", Health.PERIOD, () -> health.check(client.streams(), runtime, stalls), health::fail));
    }

    /** Connects each Kafka Streams client to the metrics and to the health checks. */
    private final class Hooks implements StreamsClient.Listener {
        private final Set<String> measured = new HashSet<>();

        @Override
        public void starting(KafkaStreams streams) {
            streams.setGlobalStateRestoreListener(runtime);
            streams.setUncaughtExceptionHandler(health::threadFailed);
        }

        @Override
        public void reading(List<TopicPartition> inputs) {
            watermark.follow(inputs);
            inputs.stream()
                    .map(TopicPartition::topic)
                    .filter(measured::add)
                    .forEach(topic -> runtime.gauge(
                            "trellis.consumer.lag",
                            "Offsets not yet handled and committed, by all instances together",
                            () -> watermark.lag(topic),
                            "topic",
                            topic));
        }

        @Override
        public void stopped() {
            health.fail(new UserError("Kafka Streams has stopped"));
        }
    }

    /** Completes, with the cause, if the service fails for good. */
    public CompletableFuture<UserError> failure() {
        return health.failure();
    }

    public boolean isLive() {
        return !failure().isDone();
    }

    /** Why it is not processing now, or null if it is. */
    public @Nullable String problem() {
        return health.problem(client.streams());
    }

    /** Waits until it is processing. It throws the cause if it fails first. */
    public void awaitReady() throws InterruptedException {
        while (problem() != null && !health.isClosing()) {
            if (!isLive()) {
                throw failure().join();
            }
            Thread.sleep(20);
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    public Models models() {
        return models;
    }

    public Meters meters() {
        return meters;
    }

    public Lookups lookups() {
        return lookups;
    }

    @Override
    public void close() {
        health.closing();
        synchronized (parts) {
            closeAll(parts);
        }
    }

    /** Closes resources in reverse order of opening, even if some of them fail. */
    public static void closeAll(ArrayDeque<AutoCloseable> parts) {
        while (!parts.isEmpty()) {
            try {
                parts.pop().close();
            } catch (Exception e) {
                LOG.warn("Could not close cleanly: {}", e.toString());
            }
        }
    }
}
