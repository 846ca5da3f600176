package dev.trellis.service.metrics;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.sequence.StatusTable;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.Reason;
import dev.trellis.model.HmmDefinition;
import dev.trellis.service.models.Models;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metrics of one instance. */
public final class Meters {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Models models;
    private final Map<String, ModelMeters> byModel = new ConcurrentHashMap<>();
    private final Set<PartitionMetrics> partitions = ConcurrentHashMap.newKeySet();

    public Meters(Models models) {
        this.models = models;
        // From zero, so that the first rejection shows as an increase.
        Stream.of(Reason.values()).forEach(reason -> rejections("", reason));
        Gauge.builder("trellis.partitions", partitions, Set::size)
                .description("Partitions that this instance runs")
                .register(registry);
    }

    public MeterRegistry registry() {
        return registry;
    }

    public ModelMeters of(String model) {
        ModelMeters meters = byModel.get(model);
        return meters != null
                ? meters
                : byModel.computeIfAbsent(model, name -> {
                    Stream.of(Reason.values()).forEach(reason -> rejections(name, reason));
                    return new ModelMeters(registry, name);
                });
    }

    void join(PartitionMetrics partition) {
        partitions.add(partition);
    }

    void leave(PartitionMetrics partition) {
        partitions.remove(partition);
    }

    /** A name that is no model's is not a tag, because anyone can make up any number of those. */
    public void rejected(@Nullable String model, Reason reason) {
        rejections(model != null && models.find(model) != null ? model : "", reason)
                .increment();
    }

    private Counter rejections(String model, Reason reason) {
        return Counter.builder("trellis.rejected")
                .description("Records and batch rows rejected")
                .tags("model", model, "reason", reason.word())
                .register(registry);
    }

    public void filtered(String topic) {
        registry.counter("trellis.filtered", "topic", topic).increment();
    }

    /** The keys in each state, in this instance. */
    public Map<String, Long> keys(DeployedModel deployed) {
        return byState(deployed, PartitionMetrics.Share::keys);
    }

    /** How many keys the table of states has in each announced state, and how many are silent. */
    public record Listed(Map<String, Long> announced, long silent) {}

    /** Those of this instance. */
    public Listed listed(DeployedModel deployed) {
        Map<String, Long> groups = byState(deployed, PartitionMetrics.Share::groups);
        Long silent = groups.remove(StatusTable.SILENT);
        return new Listed(groups, silent == null ? 0 : silent);
    }

    private Map<String, Long> byState(
            DeployedModel deployed, Function<PartitionMetrics.Share, Map<String, AtomicLong>> counts) {
        Map<String, Long> keys = new LinkedHashMap<>();
        shares(deployed)
                .map(counts)
                .forEach(share -> share.forEach((state, count) -> keys.merge(state, count.get(), Long::sum)));
        keys.values().removeIf(count -> count == 0);
        if (deployed.model().definition() instanceof HmmDefinition hmm) {
            hmm.hmm().states().forEach(state -> keys.putIfAbsent(state, 0L));
        }
        return keys;
    }

    private Stream<PartitionMetrics.Share> shares(DeployedModel deployed) {
        return partitions.stream().flatMap(partition -> Stream.ofNullable(partition.find(deployed.name())));
    }

    /** Sums over all models, and the milliseconds that the timed records took. */
    public record Totals(double events, double results, double rejected, double lag, double millis, double timed) {}

    public Totals totals() {
        Collection<Timer> timers = registry.find("trellis.latency").timers();
        return new Totals(
                total("trellis.events"),
                total("trellis.results"),
                total("trellis.rejected"),
                total("trellis.consumer.lag"),
                timers.stream()
                        .mapToDouble(timer -> timer.totalTime(TimeUnit.MILLISECONDS))
                        .sum(),
                timers.stream().mapToDouble(Timer::count).sum());
    }

    private double total(String name) {
        return registry.find(name).meters().stream()
                .mapToDouble(meter -> meter.measure().iterator().next().getValue())
                .sum();
    }

    /** Everything, in Prometheus's text format. */
    public synchronized String scrape() {
        for (String name : List.copyOf(byModel.keySet())) {
            if (models.find(name) == null) {
                requireNonNull(byModel.remove(name)).remove();
            }
        }
        models.all()
                .forEach(model -> of(model.name())
                        .refresh(
                                model.model(),
                                keys(model),
                                listed(model),
                                shares(model)
                                        .mapToLong(PartitionMetrics.Share::bytes)
                                        .sum()));
        return registry.scrape();
    }
}
