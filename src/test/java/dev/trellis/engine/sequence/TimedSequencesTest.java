package dev.trellis.engine.sequence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.hmm.Hmm;
import dev.trellis.model.Model;
import dev.trellis.support.Sim;
import dev.trellis.support.TimedModels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A key's last time and its inputs' memory are part of its stored state. */
class TimedSequencesTest {
    static Stream<Arguments> dynamicsAndSeeds() {
        return TimedModels.dynamics()
                .flatMap(dynamics -> IntStream.range(0, 3).mapToObj(seed -> Arguments.of(dynamics, seed)));
    }

    private static Model model(String keys) {
        return TimedModels.model(keys + ", " + TimedModels.DERIVED);
    }

    private static String json(Map<String, Object> event) {
        return "{'time': " + event.get("time") + ", 'values': {'total': " + event.get("total") + ", 'x': "
                + event.get("x") + ", 'shift': '" + event.get("shift") + "'}}";
    }

    private static String batch(List<Map<String, Object>> events) {
        Function<String, List<Object>> column = name -> events.stream()
                .map(event -> event.get(name) instanceof String text ? "'" + text + "'" : event.get(name))
                .toList();
        return "{'times': %s, 'columns': {'total': %s, 'x': %s, 'shift': %s}}"
                .formatted(column.apply("time"), column.apply("total"), column.apply("x"), column.apply("shift"));
    }

    private static void assertSameAsBatch(Sim sim, Hmm hmm, List<Map<String, Object>> events) {
        assertThat(sim.end("k").reasons()).isEmpty();
        assertThat(sim.last(Result.Belief.class).logLikelihood()).isCloseTo(hmm.logLikelihood(events), within(1e-9));
        assertThat(sim.path())
                .isEqualTo(Arrays.stream(hmm.viterbi(events))
                        .mapToObj(hmm.states()::get)
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("dynamicsAndSeeds")
    void aRestartAfterEveryEventChangesNothing(String dynamics, int seed) {
        List<Map<String, Object>> events = TimedModels.events(120, seed);
        Sim sim = new Sim(1, model(dynamics));
        events.forEach(event -> sim.send("k", json(event)).partitions.get(0).restart());
        assertSameAsBatch(sim, model(dynamics).hmm(), events);
    }

    @ParameterizedTest
    @MethodSource("dynamicsAndSeeds")
    void inputsAreDerivedOnceTheEventsAreInOrder(String dynamics, int seed) {
        List<Map<String, Object>> events = TimedModels.events(60, seed);
        List<Map<String, Object>> shuffled = new ArrayList<>(events);
        IntStream.range(0, 12)
                .forEach(
                        part -> Collections.shuffle(shuffled.subList(5 * part, 5 * part + 5), new Random(seed + part)));
        Sim sim = new Sim(1, model(dynamics + ", grace: 4m"));
        shuffled.forEach(event -> sim.send("k", json(event)).partitions.get(0).restart());
        assertSameAsBatch(sim, model(dynamics).hmm(), events);
    }

    @ParameterizedTest
    @MethodSource("dynamicsAndSeeds")
    void batchesAbortsAndANewVersionOfTheModelKeepTheMemory(String dynamics, int seed) {
        List<Map<String, Object>> events = TimedModels.events(60, seed);
        Sim sim = new Sim(1, model(dynamics)).commit();
        for (int from = 0; from < 60; from += 6) {
            sim.models.put(model(dynamics + ", top: " + (1 + from / 30)));
            sim.send("k", batch(events.subList(from, from + 6)));
            if (from % 12 == 0) {
                sim.abort();
            } else {
                sim.commit();
            }
        }
        assertSameAsBatch(sim, model(dynamics).hmm(), events);
    }

    @Test
    void anEventWithoutATimeIsOneStepButUnderRatesTakesItsRecordsTimestamp() {
        List<Map<String, Object>> events = List.of(Map.of("time", 0, "x", 2), Map.of("time", 7000, "x", -1));
        Map.of(TimedModels.STEP, TimedModels.MOVES, TimedModels.RATES, TimedModels.RATES)
                .forEach((dynamics, same) -> {
                    Sim sim = new Sim(1, TimedModels.model(dynamics + ", features: [" + TimedModels.LEVEL + "]"));
                    sim.send("k", "{'values': {'x': 2}}").pass(7000).send("k", "{'values': {'x': -1}}");
                    assertThat(sim.last(Result.Belief.class).logLikelihood())
                            .isCloseTo(TimedModels.ofLevel(same).logLikelihood(events), within(1e-12));
                });
    }
}
