package dev.trellis.streams;

import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.wire.Channel;
import dev.trellis.wire.Framing;
import dev.trellis.wire.Source;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One running instance: Kafka Streams and the threads that feed it. It recovers by itself or fails for good. */
public final class Service implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Service.class);
    private static final Duration PROGRESS_PAUSE = Duration.ofMillis(250);
    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final Duration CLOSING = Duration.ofSeconds(20);
    private static final int MOST_FAILURES_A_MINUTE = 5;

    private final Cluster cluster;
    private final ServiceSettings settings;
    private final CompletableFuture<UserError> failure = new CompletableFuture<>();
    private final ArrayDeque<Long> threadFailures = new ArrayDeque<>();
    private final ArrayDeque<AutoCloseable> parts;
    private final Catalog catalog;
    private final Progress progress;
    private final Meters meters;
    private final KafkaStreams streams;
    private final Lookups lookups;
    private volatile boolean closing;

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
        this.settings = settings;
        this.parts = parts;
        cluster.requireReachable();
        Admin admin = cluster.admin();
        parts.push(() -> admin.close(Duration.ZERO));
        int partitions = new TopicSetup(cluster, admin).ensureAll(settings.partitions(), settings.usualPartitions());
        List<String> inputs = inputs();
        Framing framing = cluster.framing(settings.format(), Channel.OUTPUTS);
        publishNewModels();
        catalog = keep(new Catalog(cluster, admin));
        TallyFeed tallies = keep(new TallyFeed(cluster));
        tallies.readToEnd();
        progress = keep(new Progress(cluster, admin, inputs));
        meters = new Meters(catalog);
        Wiring wiring = new Wiring(
                cluster.topics(),
                partitions,
                catalog,
                settings.defaultModel(),
                tallies::board,
                progress::drainedUntil,
                settings.format(),
                framing,
                cluster.registry(),
                settings.sources(),
                meters,
                new OpenPartitions(),
                Runtime.getRuntime().maxMemory() / 4 / partitions);
        keep(new Background("models", Duration.ZERO, catalog::follow, this::fail));
        keep(new Background("tallies", Duration.ZERO, tallies::follow, this::fail));
        keep(new Background("progress", PROGRESS_PAUSE, progress::update, this::fail));
        streams = cluster.create(() -> new KafkaStreams(
                Topologies.build(wiring),
                new StreamsConfig(cluster.settings(
                        settings.streamsDefaults(cluster.topics().name())))));
        lookups = new Lookups(streams, partitions, settings.advertised(), wiring.open());
        startStreams(inputs);
    }

    private <T extends AutoCloseable> T keep(T part) {
        parts.push(part);
        return part;
    }

    private List<String> inputs() {
        Topics topics = cluster.topics();
        List<String> own = List.of(topics.of(Channel.OBSERVATIONS), topics.of(Channel.LABELS), topics.rerouted());
        List<String> users =
                settings.sources().stream().map(Source::topic).distinct().toList();
        for (String topic : users) {
            if (own.contains(topic) || topic.equals(topics.of(Channel.REJECTED))) {
                throw new UserError("the topic " + topic + " is the service's own, and cannot be a source");
            }
            cluster.partitions(topic);
        }
        return Stream.concat(own.stream(), users.stream()).toList();
    }

    private void publishNewModels() {
        try (ModelStore store = ModelStore.create(cluster)) {
            for (Model model : settings.models()) {
                ModelEntry entry = store.entry(model.name());
                if (!entry.seen().contains(model.version())) {
                    store.put(model);
                } else if (entry.active()
                        .filter(release -> release.version().equals(model.version()))
                        .isEmpty()) {
                    LOG.warn(
                            "The file of the model {} holds version {}, which was replaced or deleted since; `trellis model put` brings it back",
                            model.name(),
                            model.version());
                }
            }
            // A misspelt name would have a whole topic rejected, and its offsets committed.
            settings.sources().stream()
                    .flatMap(source -> source.models().stream())
                    .forEach(store::get);
        }
    }

    private void startStreams(List<String> inputs) {
        RuntimeMeters runtime = new RuntimeMeters(meters.registry());
        runtime.watch(streams);
        runtime.gauge("trellis.ready", "1 while this instance is processing", () -> problem() == null ? 1 : 0);
        inputs.forEach(topic -> runtime.gauge(
                "trellis.consumer.lag",
                "Offsets not yet handled and committed, by all instances together",
                () -> progress.lag(topic),
                "topic",
                topic));
        streams.setGlobalStateRestoreListener(runtime);
        streams.setUncaughtExceptionHandler(this::threadFailed);
        streams.setStateListener((now, before) -> {
            if (now == KafkaStreams.State.ERROR || (now == KafkaStreams.State.NOT_RUNNING && !closing)) {
                fail(new UserError("Kafka Streams has stopped"));
            }
        });
        parts.push(this::stopStreams);
        if (cluster.registry() != null) {
            keep(cluster.registry()).waitOutOutages();
        }
        streams.start();
        Watchdog watchdog = new Watchdog(seconds());
        keep(new Background("watchdog", SILENCE, () -> watchdog.check(seconds(), signs(runtime)), this::fail));
    }

    private static long seconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime());
    }

    private Watchdog.Signs signs(RuntimeMeters runtime) {
        return new Watchdog.Signs(
                streams.state() == KafkaStreams.State.RUNNING,
                kafkaIsSilent() || registryIsDown(),
                RuntimeMeters.values(streams, "consumer-metrics", "last-poll-seconds-ago")
                        .max()
                        .orElse(0),
                runtime.restored());
    }

    private void stopStreams() {
        streams.close(CloseOptions.timeout(CLOSING)
                .withGroupMembershipOperation(
                        settings.returns()
                                ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                                : CloseOptions.GroupMembershipOperation.LEAVE_GROUP));
    }

    private synchronized StreamThreadExceptionResponse threadFailed(Throwable cause) {
        long now = System.nanoTime();
        threadFailures.removeIf(time -> now - time > Duration.ofMinutes(1).toNanos());
        threadFailures.add(now);
        boolean lasting = causes(cause)
                .anyMatch(one -> one instanceof UserError
                        || one instanceof Error
                        || one instanceof AuthorizationException
                        || one instanceof AuthenticationException
                        || one instanceof FencedInstanceIdException);
        if (closing || lasting || threadFailures.size() > MOST_FAILURES_A_MINUTE) {
            fail(cause);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        }
        LOG.warn(
                "A stream thread failed and is being replaced: {}",
                cluster.explain(cause).getMessage());
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }

    private static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    private void fail(Throwable cause) {
        if (closing) {
            return;
        }
        Optional<UserError> known = causes(cause)
                .filter(UserError.class::isInstance)
                .map(UserError.class::cast)
                .findFirst();
        if (known.isEmpty() && causes(cause).noneMatch(ApiException.class::isInstance)) {
            LOG.error("The service has failed", cause);
        }
        failure.complete(known.orElseGet(() -> cluster.explain(cause)));
    }

    /** Completes, with the cause, if the service fails for good. */
    public CompletableFuture<UserError> failure() {
        return failure;
    }

    public boolean isLive() {
        return !failure.isDone();
    }

    private boolean kafkaIsSilent() {
        return progress.silence().compareTo(SILENCE) > 0;
    }

    private boolean registryIsDown() {
        return cluster.registry() != null && cluster.registry().isDown();
    }

    /** Why it is not processing now, or null if it is. */
    public @Nullable String problem() {
        if (failure.isDone()) {
            return failure.join().getMessage();
        }
        if (kafkaIsSilent()) {
            return "Kafka does not answer";
        }
        if (registryIsDown()) {
            return "waiting for the schema registry";
        }
        return streams.state() == KafkaStreams.State.RUNNING
                ? null
                : closing ? "stopping" : "rebalancing or restoring state";
    }

    /** Waits until it is processing. It throws the cause if it fails first. */
    public void awaitReady() throws InterruptedException {
        while (problem() != null && !closing) {
            if (failure.isDone()) {
                throw failure.join();
            }
            Thread.sleep(20);
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    public Models models() {
        return catalog;
    }

    public Meters meters() {
        return meters;
    }

    public Lookups lookups() {
        return lookups;
    }

    @Override
    public void close() {
        closing = true;
        synchronized (parts) {
            closeAll(parts);
        }
    }

    /** Closes the parts of something, the newest first, whatever goes wrong with any of them. */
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
