package dev.trellis.service.metrics;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.jspecify.annotations.Nullable;

/** The useful figures of Kafka Streams and the JVM. Streams' own are summed, because their tags change with every thread. */
public final class RuntimeMeters implements StateRestoreListener {
    private final Map<TopicPartition, Long> ends = new ConcurrentHashMap<>();
    private final Map<TopicPartition, Long> remaining = new ConcurrentHashMap<>();
    private final MeterRegistry registry;
    private final Counter restored;

    public RuntimeMeters(MeterRegistry registry) {
        this.registry = registry;
        restored = Counter.builder("trellis.restored.records")
                .description("Changelog records restored")
                .register(registry);
        gauge(
                "trellis.restore.remaining",
                "Changelog offsets still to restore",
                () -> remaining.values().stream().mapToLong(left -> left).sum());
        Stream.of(new JvmMemoryMetrics(), new JvmThreadMetrics(), new ProcessorMetrics(), new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
        FunctionCounter.builder(
                        "jvm.gc.time",
                        registry,
                        unused -> ManagementFactory.getGarbageCollectorMXBeans().stream()
                                        .mapToLong(collector -> collector.getCollectionTime())
                                        .sum()
                                / 1000.0)
                .baseUnit("seconds")
                .description("Time spent collecting garbage")
                .register(registry);
    }

    public double restored() {
        return restored.count();
    }

    public void watch(Supplier<@Nullable KafkaStreams> streams) {
        gauge(
                "kafka.streams.threads.alive",
                "Stream threads running",
                () -> values(streams, "stream-metrics", "alive-stream-threads").sum());
        gauge(
                "kafka.streams.threads.failed",
                "Stream threads that have failed",
                () -> values(streams, "stream-metrics", "failed-stream-threads").sum());
        gauge(
                "kafka.streams.commit.latency.seconds",
                "Mean duration of a commit",
                () -> values(streams, "stream-thread-metrics", "commit-latency-avg")
                                .average()
                                .orElse(0)
                        / 1000);
        gauge(
                "kafka.streams.process.ratio",
                "Share of the threads' time spent on records",
                () -> values(streams, "stream-thread-metrics", "process-ratio")
                        .average()
                        .orElse(0));
        gauge(
                "kafka.streams.rebalances",
                "Rebalances that the present threads took part in",
                () -> values(streams, "consumer-coordinator-metrics", "rebalance-total")
                        .sum());
    }

    public static DoubleStream values(Supplier<@Nullable KafkaStreams> streams, String group, String name) {
        return Stream.ofNullable(streams.get())
                .flatMap(running -> running.metrics().values().stream())
                .filter(metric -> metric.metricName().name().equals(name)
                        && metric.metricName().group().equals(group))
                // The consumer that restores state polls only while there is some to restore.
                .filter(metric -> !metric.metricName()
                        .tags()
                        .getOrDefault("client-id", "")
                        .endsWith("restore-consumer"))
                .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue())
                .filter(value -> !Double.isNaN(value));
    }

    public void gauge(String name, String description, Supplier<Number> value, String... tags) {
        Gauge.builder(name, value).description(description).tags(tags).register(registry);
    }

    @Override
    public void onRestoreStart(TopicPartition partition, String store, long start, long end) {
        ends.put(partition, end);
        remaining.put(partition, end - start);
    }

    @Override
    public void onBatchRestored(TopicPartition partition, String store, long offset, long count) {
        restored.increment((double) count);
        remaining.put(partition, Math.max(0, ends.getOrDefault(partition, offset) - offset));
    }

    @Override
    public void onRestoreEnd(TopicPartition partition, String store, long total) {
        remaining.remove(partition);
    }

    @Override
    public void onRestoreSuspended(TopicPartition partition, String store, long total) {
        remaining.remove(partition);
    }
}
