package dev.trellis.engine.learn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Simulator;
import dev.trellis.hmm.Smoother;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SharedLearningTest {
    private final RandomGenerator random = new SplittableRandom(1);
    private final List<Event> sent = new ArrayList<>();

    private void teach(Sim sim, int events) {
        for (int i = 0; i < events; i++) {
            sent.add(Samples.labelled(random));
            sim.send("k" + random.nextInt(50), sent.get(sent.size() - 1));
            if (random.nextInt(60) == 0) {
                sim.pass(200);
            } else if (random.nextInt(60) == 0) {
                sim.partitions.get(random.nextInt(sim.partitions.size())).restart();
            }
        }
        sim.pass(200);
    }

    private void assertBatchFit(Sim sim) {
        Model batch = Samples.batchFit(Samples.classifier(""), sent);
        assertThat(Samples.counts(sim.learned("c"))).containsExactly(Samples.counts(batch), within(1e-9));
        double[] expected = ((ClassifierDefinition) batch.definition())
                .classifier()
                .predict(Map.of("colour", "c2", "size", 1, "note", "w3"))
                .probabilities()
                .values();
        Stream.of("a", "b", "c")
                .forEach(key -> assertThat(sim.send(key, "{'values': {'colour': 'c2', 'size': 1, 'note': 'w3'}}")
                                .last(Result.Classification.class)
                                .probabilities()
                                .values())
                        .containsExactly(expected, within(1e-9)));
    }

    @Test
    void throughRestartsEveryPartitionEndsWithTheBatchFit() {
        Sim sim = new Sim(3, Samples.classifier(""));
        teach(sim, 2000);
        assertBatchFit(sim);
    }

    @Test
    void anExportPutBackCountsNothingTwiceAndLosesNothingSince() {
        Sim sim = new Sim(3, Samples.classifier(""));
        teach(sim, 300);
        String exported = new String(sim.learned("c").document().toYaml(), UTF_8);
        teach(sim, 300);
        sim.models.put(ModelFiles.parse(exported + "explain: true"));
        teach(sim, 300);
        assertBatchFit(sim);
    }

    @Test
    void aFileFromElsewhereIsWhereLearningBegins() {
        Sim elsewhere = new Sim(1, Samples.classifier(""));
        teach(elsewhere, 300);
        Sim sim = new Sim(3, Samples.batchFit(Samples.classifier(""), sent));
        teach(sim, 300);
        assertBatchFit(sim);
    }

    @Test
    void halfOfAnEmojiIsOneSymbolBeforeAndAfterARestart() {
        Sim sim = new Sim(1, Samples.classifier("")).send("k", "{'label': 'x', 'values': {'colour': 'a\\ud83d'}}");
        assertThat(sim.send("k", "{'values': {'colour': 'a?'}}")
                        .last(Result.Classification.class)
                        .ignored())
                .isEmpty();
    }

    @Test
    void onlyChangedShardsAreSent() {
        Sim sim = new Sim(1, Samples.classifier(""));
        sim.send("k", "{'label': 'x', 'values': {'note': '" + String.join(" ", RandomModels.names("w", 20_000)) + "'}}")
                .pass(200);
        int before = sim.partitions.get(0).shardsSent;
        sim.send("k", "{'label': 'x', 'values': {'note': 'w777'}}").pass(200).pass(200);
        assertThat(before).isGreaterThan(100);
        assertThat(sim.partitions.get(0).shardsSent - before)
                .as("the word's and the priors'")
                .isEqualTo(2);
    }

    @Test
    void pastMaxSymbolsNewOnesAreIgnoredAndCounted() {
        Sim sim = new Sim(1, Samples.classifier("maxSymbols: 2"))
                .send(null, "{'label': 'x', 'values': {'note': 'one two one three four'}}");
        assertThat(sim.partitions.get(0).overflow).isEqualTo(2);
        assertThat(sim.send(null, "{'values': {'note': 'three'}}")
                        .last(Result.Classification.class)
                        .ignored())
                .containsExactly("note");
    }

    @Test
    void oldCountsFadeAlikeOnEveryPartition() {
        Sim sim = new Sim(2, Samples.classifier("halfLife: 1h"))
                .send("a", "{'label': 'old', 'values': {'colour': 'red'}}")
                .pass(40 * 3_600_000L)
                .send("a", "{'label': 'old', 'values': {'colour': 'red'}}")
                .pass(2 * 3_600_000L)
                .send("b", "{'label': 'new', 'values': {'colour': 'red'}}")
                .send("b", "{'time': '2099-01-01', 'label': 'new', 'values': {'colour': 'red'}}")
                .pass(1);
        Stream.of("a", "b")
                .forEach(key -> assertThat(sim.send(key, "{'values': {'colour': null}}")
                                .last(Result.Classification.class)
                                .probabilities()
                                .of("old"))
                        .isCloseTo(0.25 / 2.25, within(1e-9)));
    }

    private static Hmm gaussian(double shift, double stay, double variance) {
        double[][] means = {{0 + shift, 0}, {3, 1 - shift}, {-1, 4 + shift}, {4 - shift, 5}};
        double[][] transitions = new double[4][4];
        IntStream.range(0, 16).forEach(cell -> transitions[cell / 4][cell % 4] = cell % 5 == 0 ? stay : (1 - stay) / 3);
        return Hmm.of(
                RandomModels.names("s", 4),
                new double[] {0.25, 0.25, 0.25, 0.25},
                transitions,
                List.of(Feature.of(
                        "gaussian", List.of("x", "y"), Map.of("means", means, "variances", RandomModels.rows(4, () ->
                                new double[] {variance, variance})))));
    }

    private static void feed(Sim sim, Hmm truth, int events) {
        Simulator simulator = new Simulator(truth, 12, events);
        for (int i = 0; i < events; i++) {
            sim.send("k" + i % 12, simulator.next(i % 12).withLabel(null));
            if (i % 1000 == 999) {
                sim.pass(200).results.clear();
            } else if (i % 7000 == 500) {
                sim.partitions.get(0).restart();
            }
        }
    }

    private static double perEvent(Hmm hmm, double[] rows) {
        return new Smoother(hmm).smooth(RandomModels.block(hmm, rows), (index, probabilities) -> {}) / rows.length * 2;
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "{step: 0.05}"})
    void onlineLearningNearsTheTrueModelAndFollowsAShift(String learn) {
        Sim sim = new Sim(
                3,
                ModelFiles.parse(new String(
                                RandomModels.model("m", gaussian(0.8, 0.6, 2))
                                        .document()
                                        .toYaml(),
                                UTF_8) + "learn: " + learn));
        for (Hmm truth : List.of(gaussian(0, 0.9, 1), gaussian(-1, 0.9, 1))) {
            double[] held = RandomModels.events(truth, 20_000, 99);
            double best = perEvent(truth, held);
            assertThat(perEvent(sim.learned("m").hmm(), held) / best).isGreaterThan(1.05);
            feed(sim, truth, 40_000);
            assertThat(perEvent(sim.learned("m").hmm(), held) / best).isLessThan(1.01);
        }
        assertThat(sim.send("k0", "{'values': {'x': 1e30, 'y': 0}}")
                        .last(Result.Belief.class)
                        .index())
                .as("the sequence carried on")
                .isGreaterThan(6000);
        assertThat(sim.end("k0").pass(200).learned("m").hmm().features().get(0).table("variances")[3][0])
                .as("a glitch is not learned")
                .isLessThan(2);
    }
}
