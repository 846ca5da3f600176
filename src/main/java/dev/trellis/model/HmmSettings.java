package dev.trellis.model;

import dev.trellis.hmm.Decoder;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.anomaly.AnomalyDetector;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.LearningSchedule;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How the service runs an HMM.
 *
 * @param forecast how many steps ahead each belief looks, or 0
 * @param anomalyThreshold the score from which an event raises an alert
 */
public record HmmSettings(
        Set<String> publish,
        int top,
        double confidence,
        long maxLag,
        Duration grace,
        @Nullable Duration idleTimeout,
        Duration maxFuture,
        int forecast,
        double anomalyThreshold,
        @Nullable Duration silentAfter,
        @Internal @Nullable LearningSchedule learn) {
    public static final String BELIEFS = "beliefs";
    public static final String CHANGES = "changes";
    public static final String DECODED = "decoded";
    public static final String ALERTS = "alerts";
    public static final String STATES = "states";
    public static final HmmSettings DEFAULTS = new HmmSettings(
            Set.of(BELIEFS, CHANGES, DECODED, ALERTS, STATES),
            8,
            0.9,
            Decoder.NO_MAX_LAG,
            Duration.ZERO,
            null,
            Duration.ofHours(1),
            0,
            AnomalyDetector.USUAL_THRESHOLD,
            null,
            null);

    static final List<String> KEYS = List.of(
            "publish",
            "top",
            "confidence",
            "maxLag",
            "grace",
            "idleTimeout",
            "maxFuture",
            "forecast",
            "anomalyThreshold",
            "silentAfter",
            "learn");

    private static final int MOST_SHOWN = 256;
    private static final int LONGEST_FORECAST = 1000;

    static HmmSettings read(Node root) {
        return new HmmSettings(
                root.find("publish").map(HmmSettings::outputs).orElse(DEFAULTS.publish),
                root.find("top")
                        .map(node -> (int) Math.min(MOST_SHOWN, node.whole(0, Limits.STATES)))
                        .orElse(DEFAULTS.top),
                root.find("confidence").map(node -> node.number(0, 1)).orElse(DEFAULTS.confidence),
                root.find("maxLag")
                        .map(node -> node.whole(0, Integer.MAX_VALUE))
                        .orElse(DEFAULTS.maxLag),
                root.find("grace").map(Node::duration).orElse(DEFAULTS.grace),
                root.find("idleTimeout").map(Node::period).orElse(null),
                root.find("maxFuture").map(Node::duration).orElse(DEFAULTS.maxFuture),
                root.find("forecast")
                        .map(node -> (int) node.whole(0, LONGEST_FORECAST))
                        .orElse(0),
                root.find("anomalyThreshold").map(node -> node.number(1, 1000)).orElse(DEFAULTS.anomalyThreshold),
                root.find("silentAfter").map(Node::period).orElse(null),
                root.find("learn").map(HmmSettings::schedule).orElse(null));
    }

    private static Set<String> outputs(Node node) {
        return (node.isList() ? node.items() : List.of(node))
                .stream()
                        .map(item -> item.oneOf(BELIEFS, CHANGES, DECODED, ALERTS, STATES))
                        .collect(Collectors.toUnmodifiableSet());
    }

    private static @Nullable LearningSchedule schedule(Node node) {
        if (!node.isMap()) {
            return node.flag() ? LearningSchedule.DEFAULT : null;
        }
        node.only("step", "decay", "batch");
        if (node.find("step").isPresent() && node.find("decay").isPresent()) {
            throw node.fault("give step for a fixed step or decay for a shrinking one, not both");
        }
        return new LearningSchedule(
                node.find("step").map(step -> step.number(1e-6, 0.9)).orElse(0.0),
                node.find("decay").map(decay -> decay.number(0.5, 1)).orElse(LearningSchedule.DEFAULT.decay()),
                node.find("batch")
                        .map(batch -> (int) batch.whole(1, 10_000_000))
                        .orElse(LearningSchedule.DEFAULT.batch()));
    }

    /** For a run over a file, from the model as it is written: it learns nothing, and no sequence times out or goes silent. */
    @Internal
    public HmmSettings forFile(Set<String> results, int statesShown, int stepsAhead) {
        return new HmmSettings(
                results,
                statesShown,
                confidence,
                maxLag,
                grace,
                null,
                maxFuture,
                stepsAhead,
                anomalyThreshold,
                null,
                null);
    }

    Document document() {
        return new Document()
                .with("publish", publish.equals(DEFAULTS.publish) ? null : new TreeSet<>(publish))
                .unless(DEFAULTS.top, "top", top)
                .unless(DEFAULTS.confidence, "confidence", confidence)
                .unless(DEFAULTS.maxLag, "maxLag", maxLag)
                .with("grace", grace.isZero() ? null : Durations.format(grace))
                .with("idleTimeout", Durations.format(idleTimeout))
                .unless("1h", "maxFuture", Durations.format(maxFuture))
                .unless(0, "forecast", forecast)
                .unless(DEFAULTS.anomalyThreshold, "anomalyThreshold", anomalyThreshold)
                .with("silentAfter", Durations.format(silentAfter))
                .with(
                        "learn",
                        learn == null
                                ? null
                                : new Document()
                                        .with(
                                                learn.fixed() ? "step" : "decay",
                                                learn.fixed() ? learn.step() : learn.decay())
                                        .with("batch", learn.batch()));
    }
}
