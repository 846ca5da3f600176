package dev.trellis.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Reason;
import dev.trellis.model.Model;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random input gives the same committed results whether or not transactions are aborted on the way. */
class AbortedTransactionsTest {
    private static final int PARTITIONS = 2;
    private static final long ROOMY_CACHE = 1 << 20;
    private static final Pattern DECIMAL = Pattern.compile("-?\\d+\\.\\d+(E-?\\d+)?");
    private static final Pattern ARRAY_IDENTITY = Pattern.compile("\\[[BD]@\\p{XDigit}+");

    /**
     * A model and its input.
     *
     * @param commitsAnywhere whether a commit may follow any record, or only the sharing of what was learned
     * @param tolerance 0 unless a restart adds the same statistics in another order
     */
    private record Scenario(
            Model model,
            int records,
            BiConsumer<Sim, RandomGenerator> send,
            boolean commitsAnywhere,
            double tolerance) {}

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void withTheStepJournal(long seed) {
        // Enough records for the journal to delete pages, and a timeout short enough to depend on the replayed times.
        Sim sim = compare(
                new Scenario(Samples.two("idleTimeout: 1s"), 4000, AbortedTransactionsTest::sendSymbol, true, 0), seed);
        assertThat(sim.partitions.get(0).store.keySet())
                .anyMatch(key -> CachedStore.keyOf(key).space() == KeyedStore.Space.STEPS);
        assertThat(sim.closings()).contains("end", "idle");
        assertThat(sim.reasons()).contains(Reason.IMPOSSIBLE);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void withEventsHeldForTheirGrace(long seed) {
        Model model = Samples.two("grace: 300ms\nidleTimeout: 20s");
        Sim sim = compare(new Scenario(model, 1000, AbortedTransactionsTest::sendOutOfOrder, true, 0), seed);
        assertThat(sim.reasons()).contains(Reason.LATE, Reason.IMPOSSIBLE);
    }

    /** A restart fits the journalled events under the last shared model, so only a commit after sharing is exact. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void withAnHmmThatLearns(long seed) {
        Model model = Samples.two("learn: {batch: 20}");
        Sim sim = compare(new Scenario(model, 1000, AbortedTransactionsTest::sendSymbol, false, 1e-9), seed);
        assertThat(sim.learned("m").version()).isNotEqualTo(model.version());
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void withAClassifierThatLearnsFromLateLabels(long seed) {
        Model model = Samples.classifier("labelWindow: 2s");
        Sim sim = compare(new Scenario(model, 1000, AbortedTransactionsTest::sendEventOrLabel, true, 1e-9), seed);
        assertThat(sim.reasons()).contains(Reason.UNMATCHED_LABEL, Reason.CONFLICTING_LABEL);
        assertThat(Samples.counts(sim.learned("c"))).isNotEmpty();
    }

    private static void sendSymbol(Sim sim, RandomGenerator random) {
        String key = "k" + random.nextInt(6);
        switch (random.nextInt(100)) {
            case 0 -> sim.end(key);
            case 1 -> sim.symbols(key, "c");
            case 2 -> sim.send(key, "{'columns': {'x': ['a', 'b', 'b']}}");
            case 3 -> sim.send(key, "{'columns': {'x': ['c', 'b']}}");
            default -> sim.symbols(key, random.nextBoolean() ? "a" : "b");
        }
    }

    private static void sendOutOfOrder(Sim sim, RandomGenerator random) {
        sim.rerouted = random.nextInt(200) == 0;
        char symbol = random.nextInt(30) == 0 ? 'c' : "ab".charAt(random.nextInt(2));
        sim.send(
                "k" + random.nextInt(6),
                "{'time': " + (sim.now - random.nextInt(600)) + ", 'values': {'x': '" + symbol + "'}}");
    }

    private static void sendEventOrLabel(Sim sim, RandomGenerator random) {
        int id = random.nextInt(150);
        String key = "k" + id % 7;
        if (random.nextBoolean()) {
            sim.label(key, "e" + id, "class" + (random.nextInt(10) == 0 ? id + 1 : id) % 3);
        } else {
            sim.send(
                    key,
                    "{'id': 'e" + id + "', 'values': {'colour': 'c" + id % 4 + "', 'note': 'w" + random.nextInt(30)
                            + "'}}");
        }
    }

    /** Runs a scenario with and without aborts, and returns the run that had them. */
    private static Sim compare(Scenario scenario, long seed) {
        Sim undisturbed = run(scenario, seed, 0);
        Sim aborted = run(scenario, seed, 0.02);
        List<String> expected = describe(undisturbed);
        List<String> actual = describe(aborted);
        assertThat(actual).hasSameSizeAs(expected);
        for (int i = 0; i < expected.size(); i++) {
            assertSame(actual.get(i), expected.get(i), scenario.tolerance);
        }
        for (int i = 0; i < PARTITIONS; i++) {
            assertThat(aborted.partitions.get(i).deadlines).isEqualTo(undisturbed.partitions.get(i).deadlines);
        }
        return aborted;
    }

    private static Sim run(Scenario scenario, long seed, double abortRate) {
        RandomGenerator input = new SplittableRandom(seed);
        RandomGenerator faults = new SplittableRandom(-seed);
        Sim sim = new Sim(PARTITIONS, scenario.model);
        // With room on the heap, a key's latest state is in the journal alone. Without, most of it is stored.
        sim.cacheBytes = seed % 2 == 0 ? 0 : ROOMY_CACHE;
        sim.partitions.forEach(Sim.Partition::restart);
        sim.commit();
        for (int record = 0; record < scenario.records; record++) {
            sim.now += input.nextInt(20);
            scenario.send.accept(sim, input);
            boolean shares = input.nextInt(25) == 0;
            if (shares) {
                sim.pass(input.nextInt(20) == 0 ? 30_000 : 200);
            }
            if (faults.nextDouble() < abortRate) {
                sim.abort();
            }
            if (scenario.commitsAnywhere ? faults.nextInt(15) == 0 : shares) {
                sim.commit();
            }
        }
        return sim.pass(60_000);
    }

    private static void assertSame(String actual, String expected, double tolerance) {
        if (!actual.equals(expected)) {
            assertThat(DECIMAL.matcher(actual).replaceAll("#"))
                    .isEqualTo(DECIMAL.matcher(expected).replaceAll("#"));
            assertThat(decimals(actual)).as(actual).containsExactly(decimals(expected), within(tolerance));
        }
    }

    private static double[] decimals(String text) {
        return DECIMAL.matcher(text)
                .results()
                .mapToDouble(match -> Double.parseDouble(match.group()))
                .toArray();
    }

    private static List<String> describe(Sim sim) {
        return sim.results.stream().map(AbortedTransactionsTest::describe).toList();
    }

    private static String describe(Result result) {
        String text = ARRAY_IDENTITY.matcher(result.toString()).replaceAll("");
        if (result instanceof Result.Belief belief) {
            return text + Arrays.toString(belief.probabilities().values());
        } else if (result instanceof Result.Classification classification) {
            return text + Arrays.toString(classification.probabilities().values());
        }
        return text;
    }
}
