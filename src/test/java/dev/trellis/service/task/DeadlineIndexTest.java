package dev.trellis.service.task;

import static dev.trellis.engine.state.Deadlines.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class DeadlineIndexTest {
    private static final Duration AMPLE = Duration.ofMinutes(1);

    private final KeyValueStore<Bytes, byte[]> store =
            Stores.inMemoryKeyValueStore("deadlines").get();
    private DeadlineIndex index = new DeadlineIndex(store, 0);

    private static KeyedStore.Key key(String name) {
        return new KeyedStore.Key(KeyedStore.Space.SEQUENCE, ModelId.first("m"), name);
    }

    private void set(String name, long time) {
        index.move(key(name), NEVER, time);
    }

    private List<String> sweep(long now) {
        return sweep(now, AMPLE, name -> true);
    }

    /** The deadlines that were offered to the action, as name@time. */
    private List<String> sweep(long now, Duration budget, Predicate<String> action) {
        List<String> offered = new ArrayList<>();
        index.sweep(now, budget, (key, deadline) -> {
            offered.add(key.name() + "@" + deadline);
            return action.test(key.name());
        });
        return offered;
    }

    @Test
    void deadlinesFireOnceInOrderOfTimeAndNeverEarly() {
        set("a", 300);
        set("b", 100);
        set("c", 200);
        assertThat(sweep(99)).isEmpty();
        assertThat(sweep(200)).containsExactly("b@100", "c@200");
        assertThat(index.earliest()).isEqualTo(300);
        assertThat(sweep(1000)).containsExactly("a@300");
        assertThat(index.earliest()).isEqualTo(NEVER);
        assertThat(store.approximateNumEntries()).isZero();
    }

    @Test
    void aMovedDeadlineFiresOnlyAtItsNewTime() {
        set("moved", 100);
        set("cancelled", 100);
        index.move(key("moved"), 100, 500);
        index.move(key("cancelled"), 100, NEVER);
        assertThat(sweep(499)).isEmpty();
        assertThat(sweep(500)).containsExactly("moved@500");
    }

    @Test
    void aDeadlineSetBehindTheLastSweepStillFires() {
        set("a", 500);
        sweep(1000);
        set("b", 100);
        assertThat(sweep(1000)).containsExactly("b@100");
    }

    @Test
    void theNextOwnerFiresAllThatIsStoredHoweverMany() {
        IntStream.range(0, 2500).forEach(i -> set("k", i));
        index = new DeadlineIndex(store, 0);
        assertThat(sweep(2500))
                .isEqualTo(IntStream.range(0, 2500).mapToObj(i -> "k@" + i).toList());
    }

    @Test
    void aDeadlineThatWasLeftIsOfferedAgainAfterARewind() {
        set("waits", 100);
        set("fires", 200);
        assertThat(sweep(300, AMPLE, "fires"::equals)).containsExactly("waits@100", "fires@200");
        set("later", 400);
        assertThat(sweep(400)).containsExactly("later@400");
        index.rewind();
        assertThat(sweep(400)).containsExactly("waits@100");
        assertThat(store.approximateNumEntries()).isZero();
    }

    @Test
    void aSweepStopsWhenItsBudgetIsSpentAndTheNextOneGoesOn() {
        List.of("a", "b", "c").forEach(name -> set(name, 100));
        assertThat(sweep(100, Duration.ZERO, name -> true)).isEmpty();
        Duration budget = Duration.ofMillis(20);
        List<String> fired = new ArrayList<>();
        // On a busy machine a sweep may spend its budget before the first deadline.
        for (int sweeps = 0; sweeps < 100 && index.earliest() != NEVER; sweeps++) {
            List<String> offered = sweep(100, budget, name -> outlast(budget));
            assertThat(offered).hasSizeLessThanOrEqualTo(1);
            fired.addAll(offered);
        }
        assertThat(fired).containsExactly("a@100", "b@100", "c@100");
    }

    private static boolean outlast(Duration budget) {
        long end = System.nanoTime() + budget.toNanos();
        while (System.nanoTime() < end) {
            LockSupport.parkNanos(end - System.nanoTime());
        }
        return true;
    }
}
