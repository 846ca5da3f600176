package dev.trellis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.trellis.demo.RateLimiter;
import dev.trellis.event.UserError;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.SchemaRegistry;
import dev.trellis.support.BrokerMain;
import dev.trellis.support.Child;
import dev.trellis.support.Samples;
import dev.trellis.support.StandInRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.awaitility.core.ConditionTimeoutException;

/**
 * Three brokers and up to three instances as real processes on loopback, under seeded traffic and faults. Arguments:
 * faults, events, and optionally a seed and at_least_once. Like a supervisor it restarts an instance that has exited, and
 * nothing else: one that hung would never finish.
 */
final class Faults implements AutoCloseable {
    private static final int NODES = 3;

    /** The transaction and session timeouts, shortened so that a pause can outlast them in seconds. */
    private static final int TIMEOUT_SECONDS = 6;

    private static final double SECONDS_A_FAULT = 6;

    /** Few of these processes live long enough to repay the optimising compiler, which would starve the others. */
    private static final String JVM = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx768m";

    private enum Kind {
        KILL,
        PAUSE,
        PAUSE_THEN_TERMINATE,
        LOSE_DISK,
        KILL_LEADING_BROKER,
        LEAVE_AND_JOIN,
        SWAP_MODELS,
        REGISTRY_OUTAGE
    }

    private final Path scratch;
    private final boolean exactlyOnce;
    private final RandomGenerator random;
    private final int[] ports =
            IntStream.generate(Child::freePort).distinct().limit(3 * NODES).toArray();
    private final Child[] brokers = new Child[NODES];
    private final Child[] instances = new Child[NODES];
    private final StandInRegistry registry = new StandInRegistry();
    private final Cluster cluster;
    private int exits;

    private Faults(Path scratch, long seed, boolean exactlyOnce) throws IOException {
        this.scratch = scratch;
        this.exactlyOnce = exactlyOnce;
        random = new SplittableRandom(seed);
        IntStream.range(0, NODES).forEach(this::startBroker);
        String address =
                BrokerMain.connect(addresses(0, node -> ""), "trellis", NODES).address();
        cluster = new Cluster(
                Map.of("bootstrap.servers", address, "delivery.timeout.ms", "600000", "max.block.ms", "600000"),
                new Topics("trellis"),
                new SchemaRegistry(registry.url(), null, null));
    }

    static void run(Path scratch, List<String> arguments) throws Exception {
        int count = arguments.isEmpty() ? 104 : Integer.parseInt(arguments.get(0));
        long events = arguments.size() < 2 ? 5_000_000 : Long.parseLong(arguments.get(1));
        long seed = arguments.size() < 3 ? 1 : Long.parseLong(arguments.get(2));
        Map<String, Long> differences;
        try (Faults faults = new Faults(scratch, seed, !arguments.contains("at_least_once"));
                KafkaProducer<byte[], byte[]> producer = faults.cluster.producer()) {
            Traffic traffic = new Traffic(seed, faults.registry, producer);
            faults.torment(traffic, count, events);
            differences = new Audit(faults.cluster, traffic).run();
            System.out.printf(
                    Locale.ROOT,
                    "%d faults over %d events; instances exited by themselves %d times%n",
                    count,
                    events,
                    faults.exits);
        }
        if (!differences.isEmpty()) {
            throw new UserError("Differences from the oracle: " + differences);
        }
        System.out.println("Nothing lost, repeated or wrong");
    }

    private String addresses(int group, IntFunction<String> prefix) {
        return IntStream.range(0, NODES)
                .mapToObj(node -> prefix.apply(node) + "127.0.0.1:" + ports[group * NODES + node])
                .collect(Collectors.joining(","));
    }

    private void startBroker(int node) {
        brokers[node] = Child.java(
                scratch.resolve("broker" + node + ".log"),
                JVM,
                BrokerMain.class,
                scratch.resolve("kafka" + node),
                ports[node],
                "node.id=" + node,
                "cluster.id=TrellisFaultHarness00w",
                "listeners=PLAINTEXT://127.0.0.1:" + ports[node] + ",CONTROLLER://127.0.0.1:" + ports[NODES + node],
                "controller.quorum.voters=" + addresses(1, other -> other + "@"),
                "default.replication.factor=3",
                "min.insync.replicas=2",
                "offsets.topic.replication.factor=3",
                "transaction.state.log.replication.factor=3",
                "transaction.state.log.min.isr=2",
                "log.flush.interval.messages=" + Long.MAX_VALUE,
                "broker.session.timeout.ms=5000",
                "transaction.abort.timed.out.transaction.cleanup.interval.ms=1000");
    }

    private void startInstance(int node) {
        instances[node] = Child.trellis(
                scratch.resolve("instance" + node + ".log"),
                JVM,
                "serve",
                "--bootstrap-server",
                cluster.address(),
                "--data",
                scratch.resolve("data" + node),
                "--port",
                ports[2 * NODES + node],
                "--partitions",
                Traffic.PARTITIONS,
                "--schema-registry-url",
                registry.url(),
                "-X",
                "transaction.timeout.ms=" + TIMEOUT_SECONDS * 1000,
                "-X",
                "session.timeout.ms=" + TIMEOUT_SECONDS * 1000,
                // Kafka Streams itself commits only every 30 s in that mode.
                "-X",
                exactlyOnce ? "processing.guarantee=exactly_once_v2" : "processing.guarantee=at_least_once",
                "-X",
                "commit.interval.ms=" + (exactlyOnce ? 100 : 5000));
    }

    private void torment(Traffic traffic, int count, long events) throws Exception {
        try (ModelStore store = ModelStore.create(cluster)) {
            List.of(traffic.hmm, traffic.classifier, WatchedKeys.MODEL).forEach(store::put);
        }
        IntStream.range(0, NODES).forEach(this::startInstance);
        IntStream.range(0, NODES).forEach(node -> instances[node].awaitReady(ports[2 * NODES + node]));
        keepEveryState();
        AtomicInteger begun = new AtomicInteger();
        CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> feed(traffic, events, count, begun));
        List<Kind> round = new ArrayList<>();
        for (int fault = 1; fault <= count; fault++) {
            if (round.isEmpty()) {
                round.addAll(List.of(Kind.values()));
                Collections.shuffle(round, new Random(random.nextLong()));
            }
            Kind kind = exactlyOnce ? round.remove(0) : Kind.KILL;
            begun.set(fault);
            int node = working(events / count);
            Thread.sleep(random.nextInt(1500));
            System.err.printf(
                    Locale.ROOT,
                    "fault %d: %s, instance %d, after %d events, lag %d%n",
                    fault,
                    kind,
                    node,
                    traffic.sent.get(),
                    lag(node));
            inflict(kind, node, traffic);
        }
        begun.set(count + 1);
        sending.join();
        drain();
        resumeAfterACrash(traffic);
    }

    /** The audit reads the table's whole history, which compaction would thin out in a long run. */
    private void keepEveryState() throws Exception {
        ConfigResource topic =
                new ConfigResource(ConfigResource.Type.TOPIC, cluster.topics().of(Channel.STATES));
        ConfigEntry lag = new ConfigEntry(
                TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG,
                Long.toString(Duration.ofDays(1).toMillis()));
        try (Admin admin = cluster.admin()) {
            admin.incrementalAlterConfigs(Map.of(topic, List.of(new AlterConfigOp(lag, AlterConfigOp.OpType.SET))))
                    .all()
                    .get();
        }
    }

    /** Each fault has its share of the events, so that input is flowing at all of them. */
    private static void feed(Traffic traffic, long events, int faults, AtomicInteger begun) {
        RateLimiter pace = new RateLimiter(events / (faults + 1.0) / SECONDS_A_FAULT, () -> {});
        while (traffic.sent.get() < events) {
            pace.await();
            // A trickle goes on even when a fault's share has been sent.
            if (traffic.sent.get() < events * (begun.get() + 0.5) / (faults + 1.5)
                    || begun.get() > faults
                    || ThreadLocalRandom.current().nextInt(50) == 0) {
                traffic.step();
            }
        }
        traffic.finish();
    }

    /** An instance that does not answer reports -1, which is never taken as having caught up. */
    private long lag(int node) {
        return (long) Child.findMetric(ports[2 * NODES + node], "trellis_consumer_lag")
                .orElse(-1);
    }

    private boolean isLagBelow(int node, long limit) {
        long lag = lag(node);
        return lag >= 0 && lag < limit;
    }

    /** An instance has no such series before its first event. */
    private double eventsTaken(int node) {
        return Child.findMetric(ports[2 * NODES + node], "trellis_events_total").orElse(0);
    }

    /**
     * Waits until the backlog of the last fault is committed and an instance is seen to take events, so that the faults
     * are spread over all the input and each hits work in progress.
     */
    private int working(long mostLag) {
        double[] before =
                IntStream.range(0, NODES).mapToDouble(this::eventsTaken).toArray();
        return await().atMost(Duration.ofMinutes(4))
                .pollInterval(Duration.ofMillis(300))
                .until(
                        () -> {
                            supervise();
                            int node = random.nextInt(NODES);
                            return Child.isReady(ports[2 * NODES + node])
                                            && isLagBelow(node, mostLag)
                                            && eventsTaken(node) > before[node]
                                    ? node
                                    : -1;
                        },
                        node -> node >= 0);
    }

    private void supervise() {
        for (int node = 0; node < NODES; node++) {
            if (!instances[node].isAlive()) {
                String cause = instances[node]
                        .output()
                        .lines()
                        .filter(line -> line.startsWith("trellis: "))
                        .reduce("", (first, second) -> second);
                if (instances[node].finish() == 0 || cause.isEmpty()) {
                    throw new IllegalStateException(
                            "an instance ended without a failure and its cause: " + instances[node].output());
                }
                System.err.println("  instance " + node + " exited: " + cause);
                exits++;
                startInstance(node);
            }
        }
    }

    private void inflict(Kind kind, int node, Traffic traffic) throws Exception {
        switch (kind) {
            case PAUSE -> pause(node, "CONT");
            case PAUSE_THEN_TERMINATE -> pause(node, "TERM", "CONT");
            case LEAVE_AND_JOIN -> instances[node].signal("TERM");
            case KILL_LEADING_BROKER -> killLeader();
            case SWAP_MODELS -> swap(traffic);
            case REGISTRY_OUTAGE -> {
                registry.down = true;
                Thread.sleep(random.nextInt(2000, 1500 * TIMEOUT_SECONDS));
                registry.down = false;
            }
            default -> instances[node].close();
        }
        if (Set.of(Kind.KILL, Kind.LOSE_DISK, Kind.PAUSE_THEN_TERMINATE, Kind.LEAVE_AND_JOIN)
                .contains(kind)) {
            instances[node].finish();
            if (kind == Kind.LOSE_DISK) {
                PathUtils.deleteDirectory(scratch.resolve("data" + node));
            }
            startInstance(node);
        }
    }

    private void pause(int node, String... then) throws InterruptedException {
        instances[node].signal("STOP");
        Thread.sleep(1000L * (TIMEOUT_SECONDS + 2));
        Stream.of(then).forEach(instances[node]::signal);
    }

    private void killLeader() {
        try (Admin admin = cluster.admin()) {
            // Only once every replica is back, because two brokers down would be more than the cluster is built for.
            List<TopicPartitionInfo> partitions = await().atMost(Duration.ofMinutes(3))
                    .ignoreExceptions()
                    .until(
                            () -> admin
                                    .describeTopics(List.of(
                                            "trellis.observations", "__transaction_state", "__consumer_offsets"))
                                    .allTopicNames()
                                    .get()
                                    .values()
                                    .stream()
                                    .flatMap(topic -> topic.partitions().stream())
                                    .toList(),
                            all -> all.stream()
                                    .allMatch(partition -> partition.isr().size() == NODES));
            int leader =
                    partitions.get(random.nextInt(partitions.size())).leader().id();
            brokers[leader].close();
            startBroker(leader);
        }
    }

    /** New versions with other settings and the same parameters, so that the oracle still holds. */
    private void swap(Traffic traffic) {
        await().atMost(Duration.ofMinutes(2)).ignoreExceptions().until(() -> {
            try (ModelStore store = ModelStore.open(cluster)) {
                store.put(ModelFiles.parse(
                        new String(traffic.hmm.document().toYaml(), UTF_8) + "top: " + random.nextInt(1, 200)));
                store.put(Samples.classifier("labelWindow: 1d\nsmoothing: " + random.nextDouble()));
                return true;
            }
        });
    }

    /** Waits until all instances are ready and have seen no lag for a while. */
    private void drain() {
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .during(Duration.ofSeconds(TIMEOUT_SECONDS))
                .until(() -> {
                    supervise();
                    return IntStream.range(0, NODES)
                            .allMatch(node -> Child.isReady(ports[2 * NODES + node]) && lag(node) == 0);
                });
    }

    /** A backlog silences no key, so on a busy machine none may have resumed yet. This also shows that silence is stored. */
    private void resumeAfterACrash(Traffic traffic) throws Exception {
        awaitSilence(traffic.watched.open.size());
        inflict(Kind.KILL, random.nextInt(NODES), traffic);
        traffic.resume();
        drain();
        awaitSilence(traffic.watched.open.size());
    }

    /** The keys that were left open go silent once the watermark has passed them. The audit counts any that never do. */
    private void awaitSilence(int keys) {
        try {
            await().atMost(Duration.ofMinutes(1))
                    .pollInterval(Duration.ofSeconds(1))
                    .during(Duration.ofSeconds(1))
                    .until(() -> silentKeys() >= keys);
        } catch (ConditionTimeoutException e) {
            System.err.println("only " + silentKeys() + " of " + keys + " quiet keys are silent");
        }
    }

    private long silentKeys() {
        return (long) IntStream.range(0, NODES)
                .mapToDouble(node -> Child.findMetric(ports[2 * NODES + node], "trellis_keys_silent")
                        .orElse(0))
                .sum();
    }

    @Override
    public void close() {
        Stream.of(instances, brokers)
                .flatMap(Stream::of)
                .filter(Objects::nonNull)
                .forEach(Child::close);
        registry.close();
    }
}
