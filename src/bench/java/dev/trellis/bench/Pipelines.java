package dev.trellis.bench;

import dev.trellis.model.ModelFiles;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Channel;
import dev.trellis.support.BrokerMain;
import dev.trellis.support.Child;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.commons.io.file.PathUtils;
import org.apache.kafka.clients.admin.Admin;

/**
 * Runs the service, the textbook topology and a plain copy on the same input, one after another, each in a JVM of its own
 * with one stream thread. The broker is the embedded one in another process, and syncs to disk.
 */
final class Pipelines implements AutoCloseable {
    private static final List<String> USUAL = List.of(
            "categorical:16:1000",
            "categorical:16:1000:256",
            "categorical:16:100000",
            "categorical:256:1000",
            "classifier");
    /** The flags that bin/trellis gives the service's JVM. */
    private static final String SERVICE_JVM =
            "-XX:+UseParallelGC -XX:NewSize=256m -XX:MaxNewSize=256m -XX:InlineSmallCode=600 -XX:FreqInlineSize=150 -XX:+UseTransparentHugePages";

    private static final int PARTITIONS = 4;
    private static final long RECORDS = 8_000_000;
    private static final double WARM_UP_SECONDS = 20;
    private static final double MEASURED_SECONDS = 15;
    private static final int LATENCY_RATE = 20_000;

    private final Path scratch;
    private final Workload workload;
    private final Child broker;
    private final Cluster cluster;

    private Pipelines(Path parent, Workload workload) throws IOException {
        this.workload = workload;
        scratch = Files.createTempDirectory(parent, "run");
        int port = Child.freePort();
        broker = Child.java(
                scratch.resolve("broker.log"),
                "",
                BrokerMain.class,
                scratch.resolve("kafka"),
                port,
                "num.partitions=" + PARTITIONS);
        // A source is the observations topic of a name that no service has.
        cluster = BrokerMain.connect("127.0.0.1:" + port, workload.variant().equals("source") ? "plant" : "bench", 1);
        cluster.createMissing(List.of(cluster.topics().of(Channel.OBSERVATIONS)), PARTITIONS);
        ModelFiles.write(workload.model(), scratch.resolve("model.json"));
        Files.writeString(
                scratch.resolve("trellis.yaml"),
                !workload.variant().equals("source")
                        ? "{}"
                        : "sources: [{topic: plant.observations, model: bench, fields: {symbol: values.symbol}}]");
    }

    private Child start(String kind) {
        Path log = scratch.resolve(kind + ".log");
        return kind.equals("trellis")
                ? Child.trellis(
                        log,
                        System.getenv().getOrDefault("JAVA_OPTS", ""),
                        "serve",
                        "--name",
                        "bench",
                        "--bootstrap-server",
                        cluster.address(),
                        "--model",
                        scratch.resolve("model.json"),
                        "--config",
                        scratch.resolve("trellis.yaml"),
                        "--data",
                        scratch.resolve("data"),
                        "--port",
                        0,
                        "--threads",
                        1,
                        "--partitions",
                        PARTITIONS)
                : Child.java(
                        log,
                        SERVICE_JVM,
                        Rivals.class,
                        kind,
                        cluster.address(),
                        cluster.topics().name(),
                        scratch.resolve("model.json"),
                        scratch.resolve("state"));
    }

    static void throughput(Path scratch, List<String> shapes) throws Exception {
        boolean alone = shapes.contains("--alone");
        Bench.row("Workload", "Trellis, events/s", "Textbook", "Copy, records/s", "Ratio to textbook", "Share of copy");
        double textbook = 0;
        for (String shape : shapes.isEmpty()
                ? USUAL
                : shapes.stream().filter(shape -> !shape.startsWith("--")).toList()) {
            Workload workload = Workload.of(shape);
            try (Pipelines run = new Pipelines(scratch, workload)) {
                long records = workload.batch() > 1 ? 6 * RECORDS / workload.batch() : RECORDS;
                workload.send(run.cluster, records * workload.batch(), 0);
                // An untimed copy, so that whoever runs first does not pay for the broker's compiler.
                run.rate("warm-up", records);
                double own = run.rate("trellis", records) * workload.batch();
                // Batches are set beside the textbook's rate for single events, from the row before.
                textbook = workload.batch() > 1
                        ? textbook
                        : workload.suitsTextbook() && !alone ? run.rate("textbook", records) : 0;
                double copy = workload.batch() > 1 || alone ? 0 : run.rate("copy", records);
                Bench.row(
                        shape,
                        own,
                        textbook == 0 ? "" : textbook,
                        copy == 0 ? "" : copy,
                        textbook == 0 ? "" : Bench.ratio(own / textbook),
                        copy == 0 ? "" : own / copy);
            }
        }
    }

    /** Committed input records a second, after a warm-up: 20 s, or half the input if that comes first. */
    private double rate(String kind, long records) throws Exception {
        String group = kind.equals("trellis") ? "bench" : cluster.topics().name() + "-" + kind;
        String topic = kind.equals("trellis") && workload.variant().equals("source")
                ? "bench.rerouted"
                : cluster.topics().of(Channel.OBSERVATIONS);
        try (Child child = start(kind);
                Admin admin = cluster.admin()) {
            Commits commits = new Commits(admin, group, topic, child);
            Commits.Point first = commits.until(point -> true);
            Commits.Point warm = commits.until(
                    point -> point.seconds() > first.seconds() + WARM_UP_SECONDS || point.offsets() > records / 2);
            Commits.Point last = commits.until(
                    point -> point.seconds() > warm.seconds() + MEASURED_SECONDS || point.offsets() > 0.97 * records);
            return (last.offsets() - warm.offsets()) / (last.seconds() - warm.seconds());
        }
    }

    /** Watches a group's committed offsets. */
    private record Commits(Admin admin, String group, String topic, Child child) {
        record Point(double seconds, long offsets) {}

        /** The first fresh commit that meets a test. */
        Point until(Predicate<Point> test) throws Exception {
            for (long before = offsets(); child.isAlive(); Thread.sleep(50)) {
                Point point = new Point(System.nanoTime() / 1e9, offsets());
                if (point.offsets > before && test.test(point)) {
                    return point;
                }
                before = point.offsets;
            }
            throw new IllegalStateException(child.output());
        }

        private long offsets() throws Exception {
            return admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata().get().entrySet().stream()
                    .filter(entry -> entry.getKey().topic().equals(topic) && entry.getValue() != null)
                    .mapToLong(entry -> entry.getValue().offset())
                    .sum();
        }
    }

    static void latency(Path scratch, List<String> only) throws Exception {
        Bench.row("At 20,000 events/s", "p50, ms", "p99, ms");
        for (String kind : only.isEmpty() ? List.of("trellis", "copy") : only) {
            try (Pipelines run = new Pipelines(scratch, Workload.of("categorical:16:1000"))) {
                long[] millis = run.latencies(kind);
                Bench.row(kind, millis[millis.length / 2], millis[millis.length * 99 / 100]);
            }
        }
    }

    /** From the producer's timestamp to a read_committed consumer, for one record in eight over 20 s, after 30 s. */
    private long[] latencies(String kind) {
        String output = kind.equals("trellis") ? "bench.beliefs" : "bench-copy.beliefs";
        cluster.createMissing(List.of(output), PARTITIONS);
        LongArrayList millis = new LongArrayList();
        try (Child child = start(kind);
                TopicReader reader = new TopicReader(cluster, output)) {
            long from = System.currentTimeMillis() + 30_000;
            CompletableFuture<Void> sending =
                    CompletableFuture.runAsync(() -> workload.send(cluster, 50L * LATENCY_RATE, LATENCY_RATE));
            while (!sending.isDone() && child.isAlive()) {
                reader.poll(record -> {
                    if (record.offset() % 8 == 0) {
                        long sent = reader.json(record).path("time").asLong(record.timestamp());
                        if (sent > from) {
                            millis.add(System.currentTimeMillis() - sent);
                        }
                    }
                });
            }
        }
        return millis.longStream().sorted().toArray();
    }

    @Override
    public void close() throws IOException {
        broker.close();
        PathUtils.deleteDirectory(scratch);
    }
}
