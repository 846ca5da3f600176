package dev.trellis.service;

import dev.trellis.service.cluster.Topics;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Fails an instance that has a task which commits nothing although input waits for it. That catches a record which fails
 * or times out at every attempt, however slowly the attempts follow each other.
 */
final class StallDetector {
    private final Topics topics;
    private final long patience;
    private final Map<Task, Stall> stalls = new HashMap<>();

    /** The seconds since any task of this instance committed. */
    private long sinceCommit;

    /**
     * The partitions that one Streams task reads. It takes their records in order of timestamp, so one of them may legitimately
     * wait long while another advances.
     *
     * @param source the topic, or empty for the service's own
     */
    private record Task(String source, int partition) {}

    private record Stall(long offsets, long seconds) {}

    /** Takes the seconds for which a task may commit nothing. */
    StallDetector(Topics topics, long patience) {
        this.topics = topics;
        this.patience = patience;
    }

    /**
     * Compares the present positions with those of the last check.
     *
     * @param own the partitions that were last assigned to this instance
     * @param seconds how long it has been able to work since the last check
     * @param polling whether every thread has fetched lately. One that has not may be busy with another task's backlog
     * @return what has stalled, or null if nothing has
     */
    @Nullable
    String check(
            Map<TopicPartition, InputWatermark.Position> positions,
            Set<TopicPartition> own,
            long seconds,
            boolean polling) {
        sinceCommit += seconds;
        boolean busyElsewhere = !polling && sinceCommit < patience / 2;
        Map<Task, Map<TopicPartition, InputWatermark.Position>> tasks = new HashMap<>();
        positions.forEach((partition, position) -> tasks.computeIfAbsent(task(partition), unknown -> new HashMap<>())
                .put(partition, position));
        stalls.keySet().retainAll(tasks.keySet());
        for (Map.Entry<Task, Map<TopicPartition, InputWatermark.Position>> task : tasks.entrySet()) {
            Map<TopicPartition, InputWatermark.Position> inputs = task.getValue();
            boolean owed = !Collections.disjoint(own, inputs.keySet())
                    && inputs.values().stream().anyMatch(InputWatermark.Position::waiting);
            long offsets = inputs.values().stream()
                    .mapToLong(InputWatermark.Position::offset)
                    .sum();
            Stall before = stalls.get(task.getKey());
            boolean advanced = before != null && before.offsets != offsets;
            sinceCommit = advanced && !Collections.disjoint(own, inputs.keySet()) ? 0 : sinceCommit;
            Stall now = new Stall(
                    offsets, before == null || advanced ? 0 : before.seconds + (owed && !busyElsewhere ? seconds : 0));
            stalls.put(task.getKey(), now);
            if (now.seconds > patience) {
                return "nothing has been committed for " + patience + " s, although Kafka answers and input waits at "
                        + places(inputs);
            }
        }
        return null;
    }

    private Task task(TopicPartition partition) {
        return new Task(topics.inputs().contains(partition.topic()) ? "" : partition.topic(), partition.partition());
    }

    private static String places(Map<TopicPartition, InputWatermark.Position> inputs) {
        return inputs.entrySet().stream()
                .filter(input -> input.getValue().waiting())
                .map(input ->
                        input.getKey().topic() + ", partition " + input.getKey().partition() + ", offset "
                                + input.getValue().offset())
                .sorted()
                .collect(Collectors.joining(" and at "));
    }
}
