package dev.trellis.service;

import dev.trellis.event.UserError;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.metrics.RuntimeMeters;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.HostInfo;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Judges whether an instance is processing, and whether it has failed for good. */
final class Health {
    private static final Logger LOG = LoggerFactory.getLogger(Health.class);
    private static final Duration SILENCE = Duration.ofSeconds(20);
    private static final Duration FAILURE_WINDOW = Duration.ofMinutes(10);
    private static final int MOST_FAILURES = 5;

    /** How often {@link #check} is to be called. */
    static final Duration PERIOD = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final InputWatermark watermark;
    private final HostInfo self;
    private final CompletableFuture<UserError> failure = new CompletableFuture<>();
    private final Watchdog watchdog = new Watchdog(seconds());

    /** The times of the thread failures since the last commit. */
    private final ArrayDeque<Long> threadFailures = new ArrayDeque<>();

    private long offsetsAtFailure;
    private double restored;
    private Set<TopicPartition> own = Set.of();
    private volatile @Nullable String lastThreadFailure;
    private volatile boolean closing;

    Health(Cluster cluster, InputWatermark watermark, String advertised) {
        this.cluster = cluster;
        this.watermark = watermark;
        self = HostInfo.buildFromEndpoint(advertised);
    }

    private static long seconds() {
        return TimeUnit.NANOSECONDS.toSeconds(System.nanoTime());
    }

    /** Completes, with the cause, if the instance fails for good. */
    CompletableFuture<UserError> failure() {
        return failure;
    }

    /** From now on, nothing that goes wrong is a failure. */
    void closing() {
        closing = true;
    }

    boolean isClosing() {
        return closing;
    }

    /** Why it is not processing now, or null if it is. */
    @Nullable
    String problem(@Nullable KafkaStreams streams) {
        if (failure.isDone()) {
            return failure.join().getMessage();
        } else if (closing) {
            return "stopping";
        } else if (kafkaIsSilent()) {
            return "Kafka does not answer";
        } else if (registryIsDown()) {
            return "waiting for the schema registry";
        } else if (streams == null) {
            return "waiting for the other instances to take up the same sources";
        }
        return streams.state() == KafkaStreams.State.RUNNING ? null : "rebalancing or restoring state";
    }

    private boolean kafkaIsSilent() {
        return watermark.silence().compareTo(SILENCE) > 0;
    }

    private boolean registryIsDown() {
        return cluster.registry() != null && cluster.registry().isDown();
    }

    /** Throws {@link UserError} if the instance is stuck. */
    void check(@Nullable KafkaStreams streams, RuntimeMeters runtime, StallDetector stalls) {
        double sincePoll = RuntimeMeters.values(() -> streams, "consumer-metrics", "last-poll-seconds-ago")
                .max()
                .orElse(0);
        watchdog.check(
                seconds(),
                new Watchdog.Signs(
                        streams != null && streams.state() == KafkaStreams.State.RUNNING,
                        kafkaIsSilent() || registryIsDown(),
                        sincePoll,
                        runtime.restored()));
        boolean able = streams != null
                && watermark.silence().compareTo(PERIOD.multipliedBy(2)) < 0
                && !registryIsDown()
                && runtime.restored() == restored;
        restored = runtime.restored();
        String stalled = stalls.check(
                watermark.positions(),
                assigned(streams),
                able ? PERIOD.toSeconds() : 0,
                sincePoll <= PERIOD.toSeconds());
        if (stalled != null) {
            String last = lastThreadFailure;
            throw new UserError(stalled + (last == null ? "" : ". The last failure was: " + last));
        }
    }

    /** The partitions of this instance's last assignment, which stands through a rebalance or the loss of a thread. */
    private Set<TopicPartition> assigned(@Nullable KafkaStreams streams) {
        if (streams != null && streams.state().isRunningOrRebalancing()) {
            own = streams.metadataForAllStreamsClients().stream()
                    .filter(instance -> instance.hostInfo().equals(self))
                    .flatMap(instance -> instance.topicPartitions().stream())
                    .collect(Collectors.toSet());
        }
        return own;
    }

    /** Decides what follows from the death of a stream thread. */
    synchronized StreamThreadExceptionResponse threadFailed(Throwable cause) {
        long offsets = watermark.positions().values().stream()
                .mapToLong(InputWatermark.Position::offset)
                .sum();
        threadFailures.removeIf(time -> offsets != offsetsAtFailure || seconds() - time > FAILURE_WINDOW.toSeconds());
        threadFailures.add(seconds());
        offsetsAtFailure = offsets;
        if (closing || isLasting(cause) || threadFailures.size() > MOST_FAILURES) {
            fail(cause);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        }
        lastThreadFailure = cluster.explain(cause).getMessage();
        LOG.warn("A stream thread failed and is being replaced: {}", lastThreadFailure);
        return StreamThreadExceptionResponse.REPLACE_THREAD;
    }

    private static boolean isLasting(Throwable failure) {
        return Cluster.causes(failure)
                .anyMatch(cause -> cause instanceof UserError
                        || cause instanceof Error
                        || cause instanceof AuthorizationException
                        || cause instanceof AuthenticationException
                        || cause instanceof FencedInstanceIdException
                        || cause instanceof OffsetOutOfRangeException);
    }

    void fail(Throwable cause) {
        if (closing || failure.isDone()) {
            return;
        }
        Optional<UserError> known = Cluster.causes(cause)
                .flatMap(one -> Stream.ofNullable(asUserError(one)))
                .findFirst();
        if (known.isEmpty() && Cluster.causes(cause).noneMatch(ApiException.class::isInstance)) {
            LOG.error("The service has failed", cause);
        }
        failure.complete(known.orElseGet(() -> cluster.explain(cause)));
    }

    private static @Nullable UserError asUserError(Throwable cause) {
        if (cause instanceof OffsetOutOfRangeException gone) {
            return new UserError(
                    gone.offsetOutOfRangePartitions().entrySet().stream()
                            .map(place -> "offset " + place.getValue() + " of "
                                    + place.getKey().topic() + ", partition "
                                    + place.getKey().partition())
                            .sorted()
                            .collect(
                                    Collectors.joining(
                                            " and ",
                                            "the service was to read ",
                                            " next, but the topic or its records were deleted. Start the service again to see how to go on")));
        }
        return cause instanceof UserError known ? known : null;
    }
}
