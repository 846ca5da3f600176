package dev.trellis.service.metrics;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.engine.event.Result;
import dev.trellis.model.Model;
import dev.trellis.service.wire.Channel;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/** One model's meters. Their tags are its name, its states and its classes, and never a key. */
public final class ModelMeters {
    private static final Duration[] LATENCY_BUCKETS = LongStream.of(
                    5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10_000, 60_000, 600_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);

    final Counter events;
    final Counter ignored;
    final Counter changes;
    final Counter overflow;
    final Counter failedFits;
    final Timer latency;
    final ClassifierQuality quality = new ClassifierQuality();

    private final MeterRegistry registry;
    private final Tags tags;
    private final Map<Channel, Counter> results = new EnumMap<>(Channel.class);
    private final Map<Result.Alert.Kind, Counter> alerts = new EnumMap<>(Result.Alert.Kind.class);
    private final Counter forced;
    private final Counter runs;
    private final Counter lag;
    private final DoubleAdder surprise = new DoubleAdder();
    private final LongAdder steps = new LongAdder();
    private final Map<String, MultiGauge> gauges = new HashMap<>();
    private volatile boolean removed;

    ModelMeters(MeterRegistry registry, String model) {
        this.registry = registry;
        tags = Tags.of("model", model);
        events = counter("events", "Events taken in, each row of a batch counted");
        ignored = counter("fields.ignored", "Fields left out because their value was unknown or wild");
        changes = counter("state.changes", "Confident changes of state");
        overflow = counter("symbols.overflow", "New symbols left out because of maxSymbols");
        failedFits = counter("fits.failed", "Fits of online learning that failed");
        forced = counter("decisions.forced", "Runs that are not exact");
        runs = counter("decisions", "Runs decided");
        lag = counter("decision.lag.events", "Sum over runs of the events between a run's first and its decision");
        latency = Timer.builder("trellis.latency")
                .description("From a record's timestamp to its results, before their commit; sampled under load")
                .tags(tags)
                .serviceLevelObjectives(LATENCY_BUCKETS)
                .register(registry);
        FunctionCounter.builder("trellis.steps", steps, LongAdder::sum)
                .description("Events applied to sequences")
                .tags(tags)
                .register(registry);
        // Not a counter, because the surprise of a density may be negative.
        Gauge.builder("trellis.surprise.nats", surprise, DoubleAdder::sum)
                .description("Sum of the surprise of all steps")
                .tags(tags)
                .register(registry);
        for (Result.Alert.Kind kind : Result.Alert.Kind.values()) {
            alerts.put(
                    kind,
                    Counter.builder("trellis.alerts")
                            .description("Alerts published")
                            .tags(tags)
                            .tag("kind", kind.word())
                            .register(registry));
        }
        for (Channel channel : Channel.OUTPUTS.subList(0, Channel.OUTPUTS.indexOf(Channel.REJECTED))) {
            results.put(
                    channel,
                    Counter.builder("trellis.results")
                            .description("Results published")
                            .tags(tags)
                            .tag("topic", channel.word())
                            .register(registry));
        }
    }

    private Counter counter(String name, String description) {
        return Counter.builder("trellis." + name)
                .description(description)
                .tags(tags)
                .register(registry);
    }

    public ClassifierQuality quality() {
        return quality;
    }

    public void published(Channel channel, Result.Finding finding) {
        requireNonNull(results.get(channel)).increment();
        if (finding instanceof Result.Alert alert) {
            requireNonNull(alerts.get(alert.kind())).increment();
        }
    }

    void surprised(double amount) {
        surprise.add(amount);
        steps.increment();
    }

    void decided(long events, boolean exact) {
        runs.increment();
        lag.increment((double) events);
        if (!exact) {
            forced.increment();
        }
    }

    /** Sets the gauges, dropping the series of states, classes and versions that are gone. */
    void refresh(Model model, Map<String, Long> keys, Meters.Listed listed, long bytes) {
        set(
                "model.info",
                "The version in service",
                List.of(MultiGauge.Row.of(Tags.of("kind", model.definition().kind(), "version", model.version()), 1)));
        set("state.bytes", "Bytes of stored state in this instance", bytes);
        set(
                "sequences.open",
                "Open sequences in this instance",
                keys.values().stream().mapToLong(count -> count).sum());
        set("keys", "Keys in this instance whose most probable state this is", rows("state", keys));
        set("keys.announced", "Keys in this instance whose announced state this is", rows("state", listed.announced()));
        set("keys.silent", "Keys in this instance that have had no event for silentAfter", listed.silent());
        ClassifierQuality.Report report = quality.report();
        if (report.judged() > 0) {
            set("classifier.judged", "Served predictions that have met their label", report.judged());
            set(
                    "classifier.accuracy",
                    "Share of judged predictions that were right",
                    rows(
                            "predictor",
                            Map.of(
                                    "model",
                                    report.accuracy(),
                                    "majority",
                                    report.majority(),
                                    "repeat_last",
                                    report.repeatLast())));
            set("classifier.log.loss", "Mean of minus the log of the label's probability", report.logLoss());
            set(
                    "classifier.precision",
                    "Share of the predictions of a class that were right",
                    rows("class", report.precision()));
            set("classifier.recall", "Share of a class that was found", rows("class", report.recall()));
        }
    }

    private static List<MultiGauge.Row<?>> rows(String tag, Map<String, ? extends Number> values) {
        return values.entrySet().stream()
                .<MultiGauge.Row<?>>map(entry -> MultiGauge.Row.of(Tags.of(tag, entry.getKey()), entry.getValue()))
                .toList();
    }

    private void set(String name, String description, Number value) {
        set(name, description, List.of(MultiGauge.Row.of(Tags.empty(), value)));
    }

    private void set(String name, String description, List<MultiGauge.Row<?>> rows) {
        gauges.computeIfAbsent(
                        name,
                        unknown -> MultiGauge.builder("trellis." + name)
                                .description(description)
                                .tags(tags)
                                .register(registry))
                .register(rows, true);
    }

    boolean removed() {
        return removed;
    }

    void remove() {
        removed = true;
        registry.getMeters().stream()
                .filter(meter -> tags.stream().allMatch(meter.getId().getTags()::contains))
                .forEach(registry::remove);
    }
}
