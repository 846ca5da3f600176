package dev.trellis.bench;

import static org.awaitility.Awaitility.await;

import dev.trellis.event.UserError;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.Topics;
import dev.trellis.support.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.LongAdder;
import java.util.random.RandomGenerator;

/**
 * Kills the service together with its embedded broker while events are being committed, again and again. It times each
 * start up to its first result, and counts the beliefs at the end. The argument is the number of kills.
 */
final class Restarts {
    private static final int BURST = 5000;

    private final Path scratch;
    private final Workload workload = Workload.of("categorical:16:1000");
    private final int port = Child.freePort();
    private final int kafkaPort = Child.freePort();
    private final Cluster cluster =
            new Cluster(Map.of("bootstrap.servers", "127.0.0.1:" + kafkaPort), new Topics("trellis"), null);
    private final DoubleSummaryStatistics seconds = new DoubleSummaryStatistics();
    private long sent;

    private Restarts(Path scratch) {
        this.scratch = scratch;
        ModelFiles.write(workload.model(), scratch.resolve("model.json"));
    }

    static void run(Path scratch, List<String> arguments) throws InterruptedException {
        int kills = arguments.isEmpty() ? 40 : Integer.parseInt(arguments.get(0));
        Restarts restarts = new Restarts(scratch);
        RandomGenerator random = new SplittableRandom(1);
        for (int kill = 0; kill < kills; kill++) {
            Child service = restarts.start();
            restarts.send(BURST);
            Thread.sleep(random.nextInt(400));
            service.close();
        }
        long beliefs = restarts.countBeliefs();
        Bench.row("Kills", "Events", "Beliefs", "Mean seconds to the first result", "Longest");
        Bench.row(kills, restarts.sent, beliefs, restarts.seconds.getAverage(), restarts.seconds.getMax());
        if (beliefs != restarts.sent) {
            throw new UserError("events were lost or repeated");
        }
    }

    private Child start() {
        long begun = System.nanoTime();
        Child service = Child.trellis(
                        scratch.resolve("serve.log"),
                        "",
                        "serve",
                        "--model",
                        scratch.resolve("model.json"),
                        "--data",
                        scratch.resolve("data"),
                        "--port",
                        port,
                        "--kafka-port",
                        kafkaPort)
                .awaitReady(port);
        send(1);
        until(() -> Child.findMetric(port, "trellis_results_total").orElse(0) > 0);
        seconds.accept((System.nanoTime() - begun) / 1e9);
        return service;
    }

    private void send(int events) {
        workload.send(cluster, events, 0);
        sent += events;
    }

    private static void until(Callable<Boolean> condition) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(100))
                .until(condition);
    }

    private long countBeliefs() throws InterruptedException {
        LongAdder beliefs = new LongAdder();
        try (Child service = start()) {
            // The lag is measured four times a second.
            Thread.sleep(1000);
            until(() -> service.isAlive()
                    && Child.findMetric(port, "trellis_consumer_lag").orElse(Double.NaN) == 0);
            try (TopicReader reader = new TopicReader(cluster, "trellis.beliefs")) {
                reader.readToEnd(record -> beliefs.increment());
            }
        }
        return beliefs.sum();
    }
}
