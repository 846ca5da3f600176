package dev.trellis.engine.classify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No record may grow a classifier past what can be stored, or cost more than a transaction has time for. */
class ClassifierBoundsTest {
    private static String many(int count, IntFunction<String> item) {
        return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(","));
    }

    private static Event event(String id, String label, String note) {
        return new Event(Event.NO_TIME, id, label, Values.of(Map.of("note", note)));
    }

    private static List<String> classes(Sim sim) {
        return ((ClassifierDefinition) sim.learned("c").definition()).learned().classes();
    }

    private static void assertEveryValueFitsARecord(Sim sim) {
        sim.partitions.forEach(partition -> assertThat(partition.store.values())
                .allSatisfy(value -> assertThat(value.length).isLessThan(Limits.RECORD_BYTES)));
    }

    @Test
    void earlyLabelsPastTheClassLimitAreRejectedAndTheirEventsKept() {
        Sim sim = new Sim(1, Samples.classifier("labelWindow: 1h"));
        IntStream.range(0, 5000).forEach(i -> sim.label("k", "e" + i, "c" + i));
        IntStream.range(0, 5000).forEach(i -> sim.send("k", event("e" + i, null, "w" + i % 32)));
        assertThat(sim.all(Result.Classification.class)).hasSize(5000);
        assertThat(sim.reasons()).hasSize(4000).containsOnly(Reason.TOO_LARGE);
        assertThat(classes(sim.pass(200))).hasSize(Limits.CLASSES);
        assertEveryValueFitsARecord(sim);

        double before = Samples.counts(sim.learned("c"))[0];
        sim.label("k", "e4999", "c0").pass(200);
        assertThat(Samples.counts(sim.learned("c"))[0]).isEqualTo(before + 1);
    }

    @Test
    void partitionsThatPassTheClassLimitTogetherLoseNothingAndWriteNothingTooLarge() {
        Sim sim = new Sim(3, Samples.classifier("labelWindow: 1h"));
        IntFunction<String> name = i -> "\u20AC".repeat(Limits.CLASS_LENGTH - 4) + i;
        IntStream.range(0, 3000).forEach(i -> sim.send("" + i % 3, event(null, name.apply(i), "word")));
        sim.pass(200);
        IntStream.range(0, 3000).forEach(i -> sim.send("0", event(null, name.apply(i), "word")));
        sim.pass(200).partitions.forEach(Sim.Partition::restart);
        sim.send("0", event("kept", name.apply(0), "word"))
                .send("0", event("waits", null, "word"))
                .pass(200);

        assertThat(sim.reasons()).isEmpty();
        assertEveryValueFitsARecord(sim);
        assertThat(sim.last(Result.Classification.class).probabilities().names())
                .hasSize(Limits.CLASSES);
        assertThat(classes(sim)).hasSize(3000);
        assertThat(Arrays.stream(Samples.counts(sim.learned("c"))).sum()).isEqualTo(2 * 6001);
    }

    private static Model semiNaive(int fields, String settings) {
        return ModelFiles.parse("name: c\nkind: classifier\nfeatures: ["
                + many(fields, f -> "{type: categorical, fields: [f" + f + "]}") + "]\n" + settings);
    }

    private static String batch(int fields, int rows, int symbols, int classes) {
        return "{'labels': [" + many(rows, i -> "'c" + i % classes + "'") + "], 'columns': {"
                + many(fields, f -> "'f" + f + "': [" + many(rows, i -> "" + (i / (1 + f % 3) + f) % symbols) + "]")
                + "}}";
    }

    @Test
    void aBatchThatIsTooMuchWorkIsRefusedWholeAndASmallerOneIsTaken() {
        Sim sim = new Sim(1, semiNaive(70, "method: aode\nexplain: true")).send("k", batch(70, 6000, 2, 2));
        assertThat(sim.results).hasSize(1);
        assertThat(sim.reasons()).containsExactly(Reason.TOO_LARGE);
        assertThat(sim.last(Result.Rejection.class).message()).contains("6000 rows", "Send at most");
        assertThat(sim.partitions.get(0).store).isEmpty();
        assertThat(sim.send("k", batch(70, 20, 2, 2)).all(Result.Classification.class))
                .hasSize(20);
    }

    @Test
    void theWorkOfABatchCountsTheClassesAndSymbolsThatItBrings() {
        Sim sim = new Sim(1, semiNaive(12, "method: aode"));
        assertThat(sim.send("k", batch(12, 10_000, 3, 2)).reasons()).isEmpty();
        sim.send("k", batch(12, 10_000, 3, 1000)).send("k", batch(12, 10_000, 10_000, 2));
        assertThat(sim.reasons()).containsExactly(Reason.TOO_LARGE, Reason.TOO_LARGE);
    }

    @Test
    void theBatchThatSendersUseIsTaken() {
        Model model = semiNaive(30, "method: aode\nexplain: true");
        assertThat(new Sim(1, model)
                        .send("k", batch(30, model.definition().mostRows(), 3, 1000))
                        .reasons())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1h", "3650d"})
    void aLabelWhoseEventIsTimedInSecondsIsRejectedHoweverItComes(String halfLife) {
        String seconds = "'time': 1700000000, 'values': {'colour': 'red'}}";
        Sim sim = new Sim(1, Samples.classifier("labelWindow: 1h\nhalfLife: " + halfLife))
                .send("k", event(null, "now", "word"))
                .send("k", "{'label': 'inline', " + seconds)
                .label("k", "a", "early")
                .send("k", "{'id': 'a', " + seconds)
                .send("k", "{'id': 'b', " + seconds)
                .label("k", "b", "late");
        assertThat(sim.reasons()).containsExactly(Reason.LATE, Reason.LATE, Reason.LATE);
        assertThat(sim.all(Result.Rejection.class))
                .allMatch(bad -> bad.message().contains("epoch seconds"));
        assertThat(classes(sim.pass(200))).containsExactly("now");
    }

    @Test
    void anOldEventIsLearnedUnlessItWouldCountForNothing() {
        IntFunction<String> hoursAgo = hours -> "{'label': 'h" + hours + "', 'time': "
                + (Sim.START - hours * 3_600_000L) + ", 'values': {'colour': 'red'}}";
        Sim sim = new Sim(1, Samples.classifier("halfLife: 1h"));
        IntStream.of(0, 300, 400).forEach(hours -> sim.send("k", hoursAgo.apply(hours)));
        assertThat(sim.reasons()).containsExactly(Reason.LATE);
        assertThat(classes(sim.pass(200))).containsExactly("h0", "h300");
    }

    @Test
    void eventsThatAreAllTimedInSecondsAreLearned() {
        Sim sim = new Sim(1, Samples.classifier("halfLife: 1h"))
                .send("k", "{'label': 'a', 'time': 1700000060, 'values': {'colour': 'red'}}")
                .send("k", "{'label': 'b', 'time': 1700000000, 'values': {'colour': 'red'}}");
        assertThat(classes(sim.pass(200))).containsExactly("a", "b");
    }
}
