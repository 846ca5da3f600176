package dev.trellis.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.ModelStore;
import dev.trellis.support.BrokerMain;
import dev.trellis.support.Child;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs the product at sizes far past the usual, in small heaps, and prints the time and the memory. */
final class Scale implements AutoCloseable {
    private static final int MILLION = 1_000_000;
    private static final String HEAP = "-Xmx1g";

    private final Path scratch;
    private final Child broker;
    private final String address;
    private final int[] ports = {Child.freePort(), Child.freePort()};

    private Scale(Path scratch) {
        this.scratch = scratch;
        int port = Child.freePort();
        broker = Child.java(scratch.resolve("broker.log"), "", BrokerMain.class, scratch.resolve("kafka"), port);
        address = BrokerMain.connect("127.0.0.1:" + port, "none", 1).address();
    }

    static void run(Path scratch, List<String> only) throws Exception {
        Bench.row("Case", "Seconds", "Peak resident MiB", "Note");
        try (Scale scale = new Scale(scratch)) {
            for (String name : only.isEmpty() ? List.of("keys", "pages", "expiry", "long", "words", "files") : only) {
                switch (name) {
                    case "keys" -> scale.keys();
                    case "pages" -> scale.pages();
                    case "expiry" -> scale.expiry();
                    case "long" -> scale.oneLongKey();
                    case "words" -> scale.words();
                    default -> scale.files();
                }
            }
        }
    }

    private Child serve(String name, int node, Model model, Object... flags) {
        ModelFiles.write(model, scratch.resolve(name + ".json"));
        return Child.trellis(
                        scratch.resolve(name + node + ".log"),
                        HEAP,
                        Stream.concat(
                                        Stream.of(
                                                "serve",
                                                "--name",
                                                name,
                                                "--bootstrap-server",
                                                address,
                                                "--model",
                                                scratch.resolve(name + ".json"),
                                                "--data",
                                                scratch.resolve(name + node),
                                                "--port",
                                                ports[node],
                                                "--partitions",
                                                4),
                                        Stream.of(flags))
                                .toArray())
                .awaitReady(ports[node]);
    }

    private Cluster cluster(String name) {
        return new Cluster(Map.of("bootstrap.servers", address), new Topics(name), null);
    }

    private static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(15))
                .pollInterval(Duration.ofMillis(200))
                .until(condition);
    }

    private double metric(int node, String series) {
        return Child.metric(ports[node], series);
    }

    /** For waiting on a series: NaN, which fails every comparison, while the series is absent. */
    private double poll(int node, String series) {
        return Child.findMetric(ports[node], series).orElse(Double.NaN);
    }

    /** Sends a workload's events and waits until they are committed. */
    private double feed(String name, Workload workload, long events) {
        double before = Child.findMetric(ports[0], "trellis_events_total").orElse(0);
        return seconds(() -> {
            workload.send(cluster(name), events, 0);
            until(() -> poll(0, "trellis_events_total") >= before + events && poll(0, "trellis_consumer_lag") == 0);
        });
    }

    private void keys() {
        Workload workload = Workload.of("categorical:16:" + MILLION);
        try (Child first = serve("keys", 0, workload.model())) {
            Bench.row(
                    "1,000,000 keys, two events each",
                    feed("keys", workload, 2L * MILLION),
                    first.peakMebibytes(),
                    Math.round(metric(0, "trellis_state_bytes") / MILLION) + " bytes a key");
        }
        long start = System.nanoTime();
        try (Child again = serve("keys", 0, workload.model(), "--standby-replicas", 1)) {
            until(() -> poll(0, "trellis_sequences_open") == MILLION);
            Bench.row(
                    "Recovery after kill -9, no standby",
                    (System.nanoTime() - start) / 1e9,
                    again.peakMebibytes(),
                    "from the start of the process");
            try (Child standby = serve("keys", 1, workload.model(), "--standby-replicas", 1)) {
                until(() -> poll(1, "trellis_partitions") == 2 && Child.isReady(ports[1]));
                again.signal("KILL");
                Bench.row(
                        "Recovery after kill -9, with a standby",
                        seconds(() -> until(() -> poll(1, "trellis_sequences_open") == MILLION)),
                        standby.peakMebibytes(),
                        "from the kill; 15 s are the session timeout");
            }
        }
    }

    /** Every key announces a state, so that all of them are in the index. */
    private void pages() {
        Workload workload = Workload.of("categorical:16:" + MILLION);
        Model model = ModelFiles.parse(new String(workload.model().document().toYaml(), UTF_8) + "confidence: 0");
        try (Child service = serve("pages", 0, model)) {
            feed("pages", workload, MILLION);
            String keys = "http://127.0.0.1:" + ports[0] + "/api/models/" + model.name() + "/keys?";
            // The first request loads the web server's classes.
            Child.get(keys);
            for (String query : List.of("", "state=s3&", "silent=true&")) {
                double[] times = IntStream.range(0, 50)
                        .mapToDouble(page -> seconds(() -> Child.get(keys + query + "after=k" + page * 20_000)))
                        .sorted()
                        .toArray();
                Bench.row(
                        "The slowest of 50 pages at 1,000,000 keys: " + query,
                        times[49],
                        service.peakMebibytes(),
                        "median " + Math.round(1000 * times[25]) + " ms");
            }
        }
    }

    /** The keys are written while the service is down, so that all their deadlines fall due at once. */
    private void expiry() {
        Workload workload = Workload.of("categorical:4:" + MILLION);
        Model model = ModelFiles.parse(new String(workload.model().document().toYaml(), UTF_8) + "idleTimeout: 1s");
        serve("expiry", 0, model).close();
        workload.send(cluster("expiry"), MILLION, 0);
        try (Child service = serve("expiry", 0, model);
                TopicReader reader = new TopicReader(cluster("expiry"), "expiry.decoded")) {
            LongArrayList times = new LongArrayList();
            while (times.size() < MILLION && service.isAlive()) {
                reader.poll(record -> times.add(System.nanoTime()));
            }
            long gap = IntStream.range(1, MILLION)
                    .mapToLong(i -> times.getLong(i) - times.getLong(i - 1))
                    .max()
                    .orElseThrow();
            Bench.row(
                    "Expiring 1,000,000 keys",
                    (times.topLong() - times.getLong(0)) / 1e9,
                    service.peakMebibytes(),
                    "longest wait for a commit " + gap / MILLION + " ms; failed threads "
                            + (int) metric(0, "kafka_streams_threads_failed"));
        }
    }

    private void oneLongKey() {
        Workload workload = Workload.of("categorical:16:1:1000");
        try (Child service = serve("long", 0, workload.model())) {
            for (long events : new long[] {MILLION, 9L * MILLION}) {
                Bench.row(
                        String.format(Locale.ROOT, "One key, %,d more events in batches", events),
                        feed("long", workload, events),
                        service.peakMebibytes(),
                        (int) metric(0, "trellis_state_bytes") + " bytes of state");
            }
        }
    }

    private void words() {
        Model model = ModelFiles.parse("{name: bench, kind: classifier, features: [{type: text, fields: [body]}]}");
        AtomicInteger word = new AtomicInteger();
        Workload workload = new Workload(
                "words",
                model,
                1000,
                "",
                key -> new Event(
                        Event.NO_TIME,
                        null,
                        "c" + key % 2,
                        Values.of(Map.of(
                                "body",
                                Stream.generate(() -> "w" + word.getAndIncrement() % MILLION)
                                        .limit(20)
                                        .collect(Collectors.joining(" "))))));
        try (Child service = serve("words", 0, model);
                ModelStore store = ModelStore.open(cluster("words"))) {
            double seconds = feed("words", workload, MILLION / 10);
            Bench.row(
                    "A classifier learns 1,000,000 words twice",
                    seconds,
                    service.peakMebibytes(),
                    ((ClassifierDefinition) store.learned("bench").definition())
                                    .slices()
                                    .get(1)
                                    .symbols()
                                    .size() + " words exported");
        }
    }

    private void files() throws InterruptedException {
        Path events = scratch.resolve("events.csv");
        for (int keys : new int[] {1000, 1}) {
            Child.trellis(
                            scratch.resolve("simulate.log"),
                            "",
                            "simulate",
                            "examples/machines.yaml",
                            "--events",
                            10 * MILLION,
                            "--keys",
                            keys,
                            "--no-labels",
                            "-o",
                            events)
                    .finish();
            if (keys > 1) {
                command(
                        "decode, 10,000,000 rows of 1,000 keys",
                        "-Xmx256m",
                        "decode",
                        "examples/machines.yaml",
                        events);
            } else {
                command(
                        "train, 2 iterations on one sequence of 10,000,000",
                        HEAP,
                        "train",
                        "--plain",
                        "examples/machines.yaml",
                        events,
                        "--iterations",
                        2,
                        "-o",
                        scratch.resolve("fit.yaml"));
            }
        }
    }

    private void command(String what, String heap, Object... arguments) throws InterruptedException {
        long start = System.nanoTime();
        long peak = 0;
        Child child = Child.trellis(scratch.resolve("command.log"), heap, arguments);
        for (; child.isAlive(); Thread.sleep(50)) {
            peak = Math.max(peak, child.peakMebibytes());
        }
        Bench.row(what, (System.nanoTime() - start) / 1e9, peak, heap + ", exit status " + child.finish());
    }

    @Override
    public void close() {
        broker.close();
    }
}
