package dev.trellis.engine.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Reason;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventTimeTest {
    private static String at(long time, char symbol) {
        return "{'time': " + time + ", 'values': {'x': '" + symbol + "'}}";
    }

    private static List<Object> beliefs(Sim sim) {
        return sim.all(Result.Belief.class).stream()
                .<Object>map(belief -> List.of(belief.index(), belief.time(), belief.logLikelihood()))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void aShuffleWithinGraceGivesWhatSortedInputDoes(int seed) {
        Random random = new Random(seed);
        List<String> events = IntStream.range(0, 100)
                .mapToObj(i -> at(1000L * i, random.nextBoolean() ? 'a' : 'b'))
                .collect(Collectors.toCollection(ArrayList::new));
        Sim sorted = new Sim(1, Samples.two(""));
        events.forEach(event -> sorted.send("k", event));
        IntStream.range(0, 10).forEach(part -> Collections.shuffle(events.subList(10 * part, 10 * part + 10), random));
        Sim shuffled = new Sim(1, Samples.two("grace: 9s"));
        events.forEach(event -> shuffled.send("k", event).partitions.get(0).restart());
        assertThat(shuffled.end("k").path())
                .hasSize(100)
                .isEqualTo(sorted.end("k").path());
        assertThat(beliefs(shuffled)).isEqualTo(beliefs(sorted));
        assertThat(shuffled.partitions.get(0).deadlines).isEmpty();
    }

    @Test
    void olderEventsAreLateAndEqualTimesKeepTheirOrder() {
        Sim sim = new Sim(1, Samples.two("grace: 10ms"))
                .send("k", at(100, 'a'))
                .send("k", at(100, 'b'))
                .send("k", at(89, 'a'))
                .send("k", at(90, 'b'))
                .end("k");
        assertThat(sim.reasons()).containsExactly(Reason.LATE);
        assertThat(sim.last(Result.Belief.class).logLikelihood())
                .isEqualTo(new Sim(1, Samples.two(""))
                        .symbols("k", "bab")
                        .last(Result.Belief.class)
                        .logLikelihood());
        assertThat(new Sim(1, Samples.two(""))
                        .send("k", at(100, 'a'))
                        .send("k", at(99, 'a'))
                        .reasons())
                .containsExactly(Reason.LATE);
    }

    @Test
    void aQuietKeysHeldEventsComeOut() {
        Sim sim = new Sim(1, Samples.two("grace: 5s"))
                .send("k", at(20, 'a'))
                .send("k", at(10, 'a'))
                .pass(4999);
        assertThat(sim.results).isEmpty();
        assertThat(sim.pass(1).all(Result.Belief.class))
                .extracting(Result.Belief::time)
                .containsExactly(10L, 20L);
        assertThat(sim.send("k", at(15, 'a')).reasons()).containsExactly(Reason.LATE);
    }

    @Test
    void aHeldEventThatProvesImpossibleKeepsItsBytes() {
        Sim sim = new Sim(1, Samples.two("grace: 5s")).send("k", at(20, 'c')).pass(5000);
        assertThat(sim.last(Result.Rejection.class).origin().bytes()).isEqualTo(Samples.json(at(20, 'c')));
    }

    @Test
    void aSilentSequenceEndsAndALiveOneDoesNot() {
        Sim sim = new Sim(1, Samples.two("idleTimeout: 10s"))
                .symbols("k", "a")
                .pass(9000)
                .symbols("k", "a")
                .pass(9000);
        assertThat(sim.closings()).isEmpty();
        assertThat(sim.pass(1000).closings()).containsExactly("idle");
        assertThat(sim.path()).hasSize(2);
    }

    @Test
    void aBacklogEndsSequencesWhereItsTimestampsHaveGaps() {
        Sim sim = new Sim(1, Samples.two("idleTimeout: 10s")).symbols("k", "a");
        sim.now += 10_001;
        assertThat(sim.symbols("k", "a").closings()).containsExactly("idle");
    }

    @Test
    void backlogsFromTwoPartitionsAreJoinedInOrderWhicheverIsWorkedOffFirst() {
        Sim sim = new Sim(1, Samples.two("grace: 1s\nidleTimeout: 15s"));
        sim.rerouted = true;
        IntStream.concat(IntStream.iterate(0, i -> i < 40, i -> i + 2), IntStream.iterate(1, i -> i < 40, i -> i + 2))
                .forEach(i -> {
                    sim.now = Sim.START + 10_000L * i;
                    sim.send("k", at(sim.now, 'a'));
                });
        assertThat(sim.pass(0).all(Result.Belief.class))
                .extracting(Result.Belief::time)
                .hasSize(39)
                .isSorted();
        assertThat(sim.reasons()).isEmpty();
        assertThat(sim.closings()).isEmpty();
        assertThat(sim.pass(1).send("k", at(sim.now - 1002, 'a')).reasons()).containsExactly(Reason.LATE);
    }

    @Test
    void oldEventsWrittenInOneBurstToSeveralPartitionsAreJoinedInOrder() {
        Sim sim = new Sim(1, Samples.two("grace: 5s"));
        sim.rerouted = true;
        IntStream.of(1, 3, 5, 2, 4).forEach(minute -> sim.send("k", at(60_000L * minute, 'a')));
        // One more was stamped with them, but reaches its broker after the service has caught up.
        sim.pass(500).now = Sim.START;
        sim.send("k", at(0, 'a'));
        assertThat(sim.pass(2000).all(Result.Belief.class))
                .extracting(Result.Belief::time)
                .hasSize(5)
                .isSorted();
        assertThat(sim.reasons()).isEmpty();
    }

    @Test
    void anEventDated2099HarmsNothingAfterIt() {
        Sim sim = new Sim(1, Samples.two(""))
                .send("k", "{'time': '2099-01-01T00:00:00Z', 'values': {'x': 'a'}}")
                .send("k", at(Sim.START, 'b'));
        assertThat(sim.reasons()).containsExactly(Reason.FUTURE);
        assertThat(sim.last(Result.Belief.class).index()).isZero();
    }

    private static String named(String id, char symbol) {
        return "{'id': '" + id + "', 'time': 5, 'values': {'x': '" + symbol + "'}}";
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "grace: 1s"})
    void aResentEventCountsOnceButAReusedIdIsAnotherEvent(String settings) {
        Sim sim = new Sim(1, Samples.two(settings));
        Stream.of(
                        named("1", 'a'),
                        named("2", 'a'),
                        named("2", 'a'),
                        named("1", 'a'),
                        named("1", 'b'),
                        at(5, 'b'),
                        at(5, 'b'))
                .forEach(event -> sim.send("k", event).partitions.get(0).restart());
        assertThat(sim.reasons()).containsExactly(Reason.DUPLICATE, Reason.DUPLICATE);
        assertThat(sim.end("k").path()).hasSize(5);
    }

    @Test
    void everyHeldEventIsKnownWhenItIsResent() {
        Sim sim = new Sim(1, Samples.two("grace: 1s"));
        IntStream.range(0, 400).forEach(i -> sim.send("k", named("e" + i % 200, 'a')));
        assertThat(sim.end("k").path()).hasSize(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "grace: 1s"})
    void aClockThatWasResetBeginsANewSequenceAfterAMinute(String settings) {
        Sim sim = new Sim(1, Samples.two(settings)).send("k", at(Sim.START, 'a'));
        IntStream.range(0, 5)
                .forEach(i -> sim.pass(30_000)
                        .send("k", at(30_000L * i, 'b'))
                        .partitions
                        .get(0)
                        .restart());
        assertThat(sim.reasons()).containsExactly(Reason.LATE, Reason.LATE);
        assertThat(sim.end("k").closings()).containsExactly("clock", "end");
        assertThat(sim.path()).hasSize(4);
    }

    @Test
    void burstsOfOldEventsBetweenTimelyOnesAreOnlyLate() {
        Sim sim = new Sim(1, Samples.two(""));
        for (int burst = 0; burst < 3; burst++) {
            sim.send("k", at(sim.now, 'a')).partitions.get(0).restart();
            IntStream.range(0, 10).forEach(i -> sim.pass(5000).send("k", at(i, 'b')));
        }
        assertThat(sim.reasons()).hasSize(30).containsOnly(Reason.LATE);
        assertThat(sim.closings()).isEmpty();
    }
}
