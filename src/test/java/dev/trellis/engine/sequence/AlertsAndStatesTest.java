package dev.trellis.engine.sequence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.event.KeyStatus;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.model.Model;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import dev.trellis.support.TimedModels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AlertsAndStatesTest {
    private static List<Result.Alert.Kind> kinds(Sim sim) {
        return sim.all(Result.Alert.class).stream().map(Result.Alert::kind).toList();
    }

    /** The states topic once it is compacted. */
    private static Map<String, KeyStatus> table(Sim sim) {
        Map<String, KeyStatus> table = new TreeMap<>();
        sim.all(Result.Status.class).forEach(row -> table.compute(row.key(), (key, old) -> row.status()));
        return table;
    }

    private static List<String> page(Sim sim, KeyQuery query) {
        return new StoredSequences(sim.models.find("m").id(), sim.partitions.get(0).cached)
                .page(query).stream()
                        .sorted(KeyQuery.ORDER)
                        .limit(query.limit())
                        .map(KeyQuery.Row::key)
                        .toList();
    }

    private static List<String> group(Sim sim, String group) {
        return page(sim, new KeyQuery(group, "", false, null, 1000));
    }

    @Test
    void aQuietKeyGoesSilentOnceAndResumes() {
        Sim sim = new Sim(1, Samples.two("silentAfter: 10s"))
                .symbols("k", "aaa")
                .pass(9000)
                .symbols("k", "a")
                .pass(9999);
        assertThat(kinds(sim)).isEmpty();
        sim.pass(1).partitions.get(0).restart();
        assertThat(kinds(sim.pass(60_000))).containsExactly(Result.Alert.Kind.SILENT);
        assertThat(table(sim).get("m/k").silent()).isTrue();
        assertThat(group(sim, StatusTable.SILENT)).containsExactly("k");
        sim.symbols("k", "a").partitions.get(0).restart();
        assertThat(sim.last(Result.Alert.class))
                .extracting(Result.Alert::kind, Result.Alert::index)
                .containsExactly(Result.Alert.Kind.RESUMED, 4L);
        assertThat(group(sim, StatusTable.SILENT)).isEmpty();
        assertThat(sim.closings()).isEmpty();
        assertThat(kinds(sim.pass(10_000))).hasSize(3);
    }

    @Test
    void neitherABacklogNorAnOutageSilencesAKey() {
        Sim sim = new Sim(1, Samples.two("silentAfter: 10s")).symbols("k", "a");
        sim.now += 60_000;
        sim.symbols("k", "a").pass(1);
        sim.now += 60_000;
        sim.watchedSince = sim.now;
        assertThat(kinds(sim.pass(9999))).isEmpty();
        assertThat(kinds(sim.pass(1))).containsExactly(Result.Alert.Kind.SILENT);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5})
    void throughAbortsAndRestartsTheTableAndTheIndexFollowTheChanges(int seed) {
        Random random = new Random(seed);
        Sim sim = new Sim(1, Samples.two("silentAfter: 3s")).commit();
        for (int i = 0; i < 600; i++) {
            String key = "k" + random.nextInt(12);
            switch (random.nextInt(25)) {
                case 0 -> sim.end(key);
                case 1 -> sim.abort();
                case 2 -> sim.commit().partitions.get(0).restart();
                case 3, 4 -> sim.pass(1000).commit();
                default -> sim.symbols(key, random.nextBoolean() ? "aa" : "bb");
            }
        }
        Map<String, Result.Change> changes = new HashMap<>();
        sim.all(Result.Change.class).forEach(change -> changes.put(change.sequence(), change));
        Set<String> ended = sim.all(Result.Run.class).stream()
                .filter(run -> run.closed() != null)
                .map(Result.Run::sequence)
                .collect(Collectors.toSet());
        assertThat(table(sim).values().stream().map(KeyStatus::sequence))
                .containsExactlyInAnyOrderElementsOf(sim.all(Result.Belief.class).stream()
                        .map(Result.Belief::sequence)
                        .filter(id -> !ended.contains(id))
                        .distinct()
                        .toList());
        table(sim).values().stream()
                .filter(row -> changes.containsKey(row.sequence()))
                .forEach(row -> assertThat(List.of(row.state(), row.since()))
                        .containsExactly(
                                changes.get(row.sequence()).state(),
                                changes.get(row.sequence()).time()));
        for (String group : List.of("s0", "s1", StatusTable.SILENT)) {
            assertThat(sim.partitions
                            .get(0)
                            .cached
                            .names(KeyedStore.Space.STATUS, sim.models.find("m").id(), group + "\0", 99))
                    .isEqualTo(table(sim).entrySet().stream()
                            .filter(row -> group.isEmpty()
                                    ? row.getValue().silent()
                                    : group.equals(row.getValue().state()))
                            .map(row -> group + "\0" + row.getKey().substring(2))
                            .toList());
        }
        Map<String, Optional<KeyStatus>> last = new HashMap<>();
        sim.all(Result.Status.class)
                .forEach(row -> assertThat(last.put(row.key(), Optional.ofNullable(row.status())))
                        .isNotEqualTo(Optional.ofNullable(row.status())));
    }

    @Test
    void aJournalsReplayRaisesTheSameAnomaliesAsAnUndisturbedRun() {
        Model model = TimedModels.model(TimedModels.MOVES + ", features: [" + TimedModels.LEVEL + "]");
        double[] readings = RandomModels.events(model.hmm(), 900, 1);
        readings[400] = -40;
        readings[800] = 60;
        Sim steady = new Sim(1, model);
        Sim restarted = new Sim(1, model);
        for (int i = 0; i < readings.length; i++) {
            String event = "{'values': {'x': " + readings[i] + "}}";
            steady.send("k", event);
            restarted.send("k", event);
            if (i % 37 == 0) {
                restarted.partitions.get(0).restart();
            }
        }
        assertThat(steady.all(Result.Alert.class))
                .isEqualTo(restarted.all(Result.Alert.class))
                .extracting(Result.Alert::index)
                .contains(400L, 800L);
    }

    @Test
    void aNewVersionReachesQuietKeysAndDeletingTheModelEmptiesTheTable() {
        Sim sim = new Sim(1, Samples.two("publish: [changes]"));
        IntStream.range(0, 1500).forEach(key -> sim.symbols("k" + key, "aaa"));
        assertThat(table(sim.pass(1))).isEmpty();
        sim.models.put(Samples.two("silentAfter: 1m"));
        assertThat(table(sim.pass(1).pass(1))).hasSize(1500);
        assertThat(kinds(sim.pass(60_000))).hasSize(1500);
        sim.models.delete("m");
        assertThat(table(sim.pass(1))).isEmpty();
        assertThat(sim.partitions.get(0).store).isEmpty();
    }

    @Test
    void pagesAreInOrderAndASearchTakesAnyCase() {
        Sim sim = new Sim(1, Samples.two(""));
        List.of("hall A/pump 1", "Hall B", "halo", "yard", "é").forEach(key -> sim.symbols(key, "aaaa"));
        sim.symbols("halo", "bbbbbb");
        assertThat(page(sim, new KeyQuery(null, "", false, "hall A/pump 1", 2))).containsExactly("halo", "yard");
        assertThat(page(sim, new KeyQuery("s0", "", false, "hall A/pump 1", 9))).containsExactly("yard", "é");
        assertThat(page(sim, new KeyQuery(null, "ha", false, "A", 9))).containsExactly("hall A/pump 1", "halo");
        assertThat(page(sim, new KeyQuery(null, "ha", false, "z", 9))).isEmpty();
        assertThat(page(sim, new KeyQuery(null, "HALL ", true, null, 9))).containsExactly("Hall B", "hall A/pump 1");
    }
}
