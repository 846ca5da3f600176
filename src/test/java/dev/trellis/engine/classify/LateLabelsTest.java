package dev.trellis.engine.classify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.internal.bayes.StatisticsPage;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LateLabelsTest {
    private static final String EVENT = "{'id': 'e1', 'values': {'colour': 'red'}}";
    private static final long HOUR = 3_600_000;

    private Sim sim = new Sim(1, Samples.classifier("labelWindow: 1h"));

    private Map<String, Double> events() {
        List<StatisticsPage> slices =
                ((ClassifierDefinition) sim.pass(1).learned("c").definition()).slices();
        return slices.isEmpty()
                ? Map.of()
                : new Distribution(
                                slices.get(0).classes(),
                                Stream.of(slices.get(0).numbers()[0])
                                        .mapToDouble(row -> row[0])
                                        .toArray())
                        .toMap();
    }

    @Test
    void aLabelTeachesTheFieldsAsTheyWereScoredAndARepeatCountsOnce() {
        sim.send("k", EVENT).pass(HOUR - 10).partitions.get(0).restart();
        sim.label("k", "e1", "fraud")
                .label("k", "e1", "fraud")
                .send("k", "{'id': 'e1', 'label': 'fraud', 'values': {'colour': 'red'}}");
        assertThat(events()).isEqualTo(Map.of("fraud", 1.0));
        assertThat(sim.reasons()).isEmpty();
        assertThat(sim.last(Result.Classification.class).ignored()).isEmpty();
        assertThat(sim.quality.report().confusion())
                .as("judged by the prediction that was served")
                .isEqualTo(Map.of("fraud", Map.of("", 1L)));
    }

    @Test
    void aLabelMayComeFirst() {
        sim.label("k", "e1", "fraud").pass(1000).send("k", EVENT).pass(2 * HOUR);
        assertThat(sim.last(Result.Classification.class).predicted()).isNull();
        assertThat(events()).isEqualTo(Map.of("fraud", 1.0));
        assertThat(sim.reasons()).isEmpty();
    }

    @Test
    void conflictingAndUnmatchedLabelsAreRejected() {
        sim.send("k", EVENT)
                .label("k", "e1", "fraud")
                .label("k", "e1", "honest")
                .label("other key", "e1", "stray")
                .pass(HOUR);
        assertThat(sim.reasons()).containsExactly(Reason.CONFLICTING_LABEL, Reason.UNMATCHED_LABEL);
        assertThat(sim.last(Result.Rejection.class))
                .extracting(
                        Result.Rejection::key,
                        rejection -> new String(rejection.origin().bytes(), UTF_8))
                .containsExactly("other key", "stray");
        assertThat(events()).isEqualTo(Map.of("fraud", 1.0));
        assertThat(new Sim(1, Samples.classifier("")).label("k", "e1", "x").reasons())
                .containsExactly(Reason.UNMATCHED_LABEL);
    }

    @Test
    void anEventThatComesAgainWithAnotherLabelIsRejected() {
        sim.send("k", EVENT)
                .label("k", "e1", "fraud")
                .send("k", "{'id': 'e1', 'label': 'honest', 'values': {'colour': 'red'}}");
        assertThat(sim.reasons()).containsExactly(Reason.CONFLICTING_LABEL);
    }

    @Test
    void whenTheWindowPassesTheUsualClassIsLearnedAndTheEventDeleted() {
        sim = new Sim(1, Samples.classifier("labelWindow: 1h\nunlabelled: honest"));
        sim.send("k", EVENT).send(null, EVENT).label(null, "e1", "fraud");
        assertThat(events()).isEqualTo(Map.of("fraud", 1.0));
        assertThat(sim.pass(HOUR).partitions.get(0).store.keySet())
                .noneMatch(key -> key[0] == KeyedStore.Space.KEPT_EVENT.code);
        assertThat(events()).isEqualTo(Map.of("fraud", 1.0, "honest", 1.0));
    }

    @Test
    void qualityStandsBesideItsBaselines() {
        ClassifierQuality quality = new ClassifierQuality();
        quality.add("a", "a", 0.5);
        quality.add("a", "a", 0.5);
        quality.add("a", "b", 0.25);
        quality.add("b", "b", 1);
        assertThat(quality.report())
                .usingRecursiveComparison()
                .withComparatorForType(Comparator.comparingLong(x -> Math.round(1e9 * x)), Double.class)
                .isEqualTo(new ClassifierQuality.Report(
                        4,
                        0.75,
                        Math.log(2),
                        0.25,
                        0.5,
                        Map.of("a", 2 / 3.0, "b", 1.0),
                        Map.of("a", 1.0, "b", 0.5),
                        Map.of("a", Map.of("a", 2L), "b", Map.of("a", 1L, "b", 1L))));
    }
}
