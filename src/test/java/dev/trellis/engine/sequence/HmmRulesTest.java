package dev.trellis.engine.sequence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Reason;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.ResultWriter;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HmmRulesTest {
    private static Model edited(String from, String to) {
        return ModelFiles.parse(new String(Samples.two("").document().toJson(false), UTF_8)
                .replace(from.replace('\'', '"'), to.replace('\'', '"')));
    }

    @Test
    void anUnknownSymbolIsMarginalisedAndListed() {
        Result.Belief belief = new Sim(1, Samples.two("")).symbols("k", "az").last(Result.Belief.class);
        assertThat(belief.probabilities().of("s0")).isCloseTo(0.74, within(1e-12));
        assertThat(belief.ignored()).containsExactly("x");
    }

    @Test
    void aSymbolThatNoStateEmitsIsRejectedAndChangesNothing() {
        Sim sim = new Sim(1, Samples.two("")).symbols("k", "aca").end("k");
        assertThat(sim.reasons()).containsExactly(Reason.IMPOSSIBLE);
        assertThat(sim.path()).containsExactly("s0", "s0");
        assertThat(sim.last(Result.Belief.class).logLikelihood())
                .isEqualTo(new Sim(1, Samples.two(""))
                        .symbols("k", "aa")
                        .last(Result.Belief.class)
                        .logLikelihood());
    }

    @Test
    void aFailureIsAnnouncedThoughThePathsNeverMerge() {
        Sim sim = new Sim(
                        1,
                        ModelFiles.parse(
                                "{name: m, kind: hmm, states: [healthy, failed], start: [1, 0], transitions: [[0.99, 0.01], [0, 1]],"
                                        + " features: [{type: categorical, fields: [x], symbols: [g, b], probabilities: [[0.95, 0.05], [0.2, 0.8]]}]}"))
                .symbols("k", "g".repeat(50) + "bbbbbb");
        assertThat(sim.all(Result.Change.class))
                .extracting(Result.Change::previous, Result.Change::state)
                .containsExactly(tuple(null, "healthy"), tuple("healthy", "failed"));
        assertThat(sim.last(Result.Change.class).index()).isBetween(50L, 53L);
        assertThat(sim.path()).doesNotContain("failed");
    }

    @Test
    void aBatchEqualsItsRowsSentSingly() {
        Sim singly = new Sim(1, Samples.two("")).symbols("k", "aaazcbbbb").end("k");
        Sim batch = new Sim(1, Samples.two(""))
                .send("k", "{'columns': {'x': ['a', 'a', 'a', 'z', 'c', 'b', 'b', 'b', 'b']}, 'end': true}");
        assertThat(batch.path()).isEqualTo(singly.path());
        assertThat(batch.all(Result.Change.class))
                .extracting(Result.Change::index)
                .isEqualTo(singly.all(Result.Change.class).stream()
                        .map(Result.Change::index)
                        .toList());
        assertThat(batch.last(Result.Rejection.class).origin().row()).isEqualTo(4);
        assertThat(batch.all(Result.Belief.class)).singleElement().satisfies(belief -> {
            assertThat(belief.count()).isEqualTo(8);
            assertThat(belief.ignored()).containsExactly("x");
            assertThat(belief.surprise())
                    .isCloseTo(-singly.last(Result.Belief.class).logLikelihood(), within(1e-12));
        });
    }

    @Test
    void anEndDeletesTheStateAndTheNextSequenceHasAnotherName() {
        Sim sim = new Sim(1, Samples.two("maxLag: 0")).symbols("k", "aa").end("k");
        assertThat(sim.last(Result.Run.class))
                .extracting(Result.Run::from, Result.Run::to, Result.Run::closed, Result.Run::exact)
                .containsExactly(2L, 1L, "end", false);
        assertThat(sim.partitions.get(0).store.keySet()).noneMatch(key -> key[0] == KeyedStore.Space.SEQUENCE.code);
        assertThat(sim.symbols("k", "b").all(Result.Belief.class).stream()
                        .map(Result.Belief::sequence)
                        .distinct())
                .hasSize(2);
        assertThat(sim.last(Result.Belief.class).index()).isZero();
    }

    @Test
    void aBadRecordDoesNotEndItsSequence() {
        assertThat(new Sim(1, Samples.two(""))
                        .symbols("k", "a")
                        .send("k", "{'values': {'x': 'c'}, 'end': true}")
                        .closings())
                .isEmpty();
    }

    @Test
    void anEventThatOnlyANewSequenceCanExplainStartsOne() {
        Sim sim = new Sim(
                        1,
                        ModelFiles.parse(
                                "{name: m, kind: hmm, states: [new, done], start: [1, 0], transitions: [[0.5, 0.5], [0, 1]],"
                                        + " features: [{type: categorical, fields: [x], symbols: [n, d], probabilities: [[1, 0], [0, 1]]}]}"))
                .symbols("k", "ndn")
                .end("k");
        assertThat(sim.closings()).containsExactly("impossible", "end");
        assertThat(sim.path()).containsExactly("new", "done", "new");
    }

    @Test
    void settingsChooseWhatIsPublished() {
        Sim sim = new Sim(1, Samples.two("publish: [beliefs]\ntop: 1\nforecast: 1"))
                .symbols("k", "aaab")
                .end("k");
        assertThat(sim.results).hasSize(4).allMatch(Result.Belief.class::isInstance);
        assertThat(sim.all(Result.Belief.class).get(0).forecast().toMap())
                .hasSize(1)
                .hasEntrySatisfying("s0", p -> assertThat(p).isCloseTo(0.74, within(1e-12)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSequenceCarriesOnUnderTheSameStateNamesInAnyOrder(boolean restarted) {
        Sim sim = new Sim(1, Samples.two("")).symbols("k", "aaab");
        sim.models.put(
                ModelFiles.parse(
                        "{name: m, kind: hmm, states: [s1, s0], start: [0.5, 0.5], transitions: [[0.9, 0.1], [0.1, 0.9]],"
                                + " features: [{type: categorical, fields: [x], symbols: [a, b], probabilities: [[0.2, 0.8], [0.8, 0.2]]}]}"));
        if (restarted) {
            sim.partitions.get(0).restart();
        }
        Sim undisturbed = new Sim(1, Samples.two("")).symbols("k", "aaabbbb").end("k");
        assertThat(sim.symbols("k", "bbb").end("k").path()).isEqualTo(undisturbed.path());
        assertThat(sim.last(Result.Belief.class).logLikelihood())
                .isCloseTo(undisturbed.last(Result.Belief.class).logLikelihood(), within(1e-12));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void underOtherStateNamesItEndsWithItsOwnAndStartsAnew(boolean restarted) {
        Sim sim = new Sim(1, Samples.two("")).symbols("k", "aa");
        sim.models.put(edited("'s0'", "'calm'"));
        if (restarted) {
            sim.partitions.get(0).restart();
        }
        assertThat(sim.symbols("k", "c").closings()).isEmpty();
        assertThat(sim.symbols("k", "a").end("k").path()).containsExactly("s0", "s0", "calm");
        assertThat(sim.closings()).containsExactly("model_changed", "end");
    }

    /** Busy keys, some ends, batches, new versions and timeouts, and crashes after one event in so many. */
    private static List<String> eventful(long cacheBytes, int crashEvery) {
        Sim sim = new Sim(1, Samples.two("idleTimeout: 1m"));
        sim.cacheBytes = cacheBytes;
        RandomGenerator random = new SplittableRandom(1);
        for (int i = 0; i < 12_000; i++) {
            if (i % crashEvery == 0) {
                sim.partitions.get(0).restart();
            }
            String key = "k" + random.nextInt(1 + random.nextInt(12));
            switch (random.nextInt(i % 4000 < 3000 ? 10_000 : 100)) {
                case 0 -> sim.end(key);
                case 1 ->
                    sim.models.put(
                            Samples.two(random.nextDouble(0.6, 1), "idleTimeout: 1m\nmaxLag: " + random.nextInt(9)));
                case 2 -> sim.send(key, "{'columns': {'x': ['a', 'b']}}");
                case 3 -> sim.pass(40_000);
                default ->
                    sim.send(
                            key,
                            "{'time': " + (i - random.nextInt(3)) + ", 'values': {'x': '"
                                    + "aabbc".charAt(random.nextInt(5)) + "'}}");
            }
        }
        assertThat(sim.partitions.get(0).store.size())
                .as("old notes are dropped")
                .isLessThan(100);
        ResultWriter writer = new ResultWriter(Format.JSON, Framing.SINGLE_OBJECT);
        return sim.results.stream()
                .map(result -> new String(writer.write(result), UTF_8))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @CsvSource({"1000000, 97", "1000000, 2501", "5000, 211"})
    void replayingTheJournalAfterACrashGivesAnUndisturbedRun(long cacheBytes, int crashEvery) {
        assertThat(eventful(cacheBytes, crashEvery).equals(eventful(0, Integer.MAX_VALUE)))
                .isTrue();
    }

    @Test
    void aModelOfAnotherKindEndsTheSequencesUnderItsName() {
        Sim sim = new Sim(1, Samples.two("idleTimeout: 1m"))
                .symbols("early", "aa")
                .pass(50_000)
                .symbols("late", "b");
        sim.models.put(ModelFiles.parse("{name: m, kind: ising}"));
        assertThat(sim.pass(10_000).closings()).containsExactly("model_deleted", "model_deleted");
    }

    @Test
    void deletingAModelPublishesTailsAndRejectsWhatWasHeld() {
        Sim sim =
                new Sim(1, Samples.two("grace: 1m")).symbols("k", "aa").send("k", "{'time': 5, 'values': {'x': 'b'}}");
        sim.models.delete("m");
        sim.models.delete("m");
        assertThat(sim.partitions.get(0).engine.tidy(sim.models)).isFalse();
        assertThat(sim.closings()).containsExactly("model_deleted");
        assertThat(sim.reasons()).containsExactly(Reason.UNKNOWN_MODEL);
        assertThat(sim.partitions.get(0).store).isEmpty();
    }
}
