package dev.trellis.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.service.cluster.Topics;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class StallDetectorTest {
    private static final TopicPartition EVENTS = new TopicPartition("t.observations", 1);
    private static final TopicPartition LABELS = new TopicPartition("t.labels", 1);
    private static final Set<TopicPartition> OWN = Set.of(EVENTS, LABELS);

    private final StallDetector stalls = new StallDetector(new Topics("t"), 90);

    private String check(long offset, boolean waiting, Set<TopicPartition> own, long seconds) {
        return stalls.check(
                Map.of(
                        EVENTS,
                        new InputWatermark.Position(offset, waiting),
                        LABELS,
                        new InputWatermark.Position(3, waiting)),
                own,
                seconds,
                true);
    }

    @Test
    void aRestoreBetweenAttemptsPausesTheCountAndDoesNotResetIt() {
        assertThat(LongStream.of(0, 30, 0, 30, 0, 30).mapToObj(seconds -> check(7, true, OWN, seconds)))
                .containsOnlyNulls();
        assertThat(check(7, true, OWN, 1))
                .contains("t.observations, partition 1, offset 7", "t.labels, partition 1, offset 3");
    }

    @Test
    void aPartitionMayWaitWhileAnotherOfItsTaskGetsOn() {
        assertThat(LongStream.range(0, 10).mapToObj(offset -> check(offset, true, OWN, 60)))
                .containsOnlyNulls();
    }

    @Test
    void neitherAQuietTaskNorAnotherInstancesHasStalled() {
        assertThat(LongStream.range(0, 10)
                        .mapToObj(i -> i % 2 == 0 ? check(7, false, OWN, 60) : check(7, true, Set.of(), 60)))
                .containsOnlyNulls();
    }

    @Test
    void aTaskMayWaitWhileItsThreadWorksOffAnothersRecordsBetweenTwoPolls() {
        TopicPartition busy = new TopicPartition("t.observations", 2);
        LongFunction<String> check = offset -> stalls.check(
                Map.of(EVENTS, new InputWatermark.Position(7, true), busy, new InputWatermark.Position(offset, true)),
                Set.of(EVENTS, busy),
                10,
                false);
        assertThat(LongStream.range(0, 30).mapToObj(check)).containsOnlyNulls();
        assertThat(LongStream.range(0, 15).mapToObj(stuck -> check.apply(30)).toList())
                .last()
                .asString()
                .contains("nothing has been committed");
    }
}
