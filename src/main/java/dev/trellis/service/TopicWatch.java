package dev.trellis.service;

import dev.trellis.event.UserError;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.TopicIdentity;
import dev.trellis.service.cluster.TopicSetup;
import dev.trellis.service.cluster.Topics;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;

/**
 * Notices that a topic was deleted or given more partitions while the service runs. Kafka's clients would carry on in a
 * topic that was created again, from the old one's offsets, and would wait for ever for one that is gone.
 */
final class TopicWatch {
    /** A broker that has just started may not know every topic yet. */
    private static final int MOST_ABSENCES = 3;

    private final Cluster cluster;
    private final Admin admin;
    private final Map<String, TopicIdentity> known;
    private final List<String> sources;
    private int absences;

    TopicWatch(Cluster cluster, Admin admin, List<String> sources) {
        this.cluster = cluster;
        this.admin = admin;
        this.sources = sources;
        Topics topics = cluster.topics();
        known = cluster.describe(
                admin,
                Stream.of(topics.stores(), topics.inputs(), topics.outputs(), sources)
                        .flatMap(List::stream)
                        .distinct()
                        .toList());
    }

    /** Every partition that the service reads. */
    List<TopicPartition> inputs() {
        return known.values().stream()
                .filter(topic -> sources.contains(topic.name())
                        || cluster.topics().inputs().contains(topic.name()))
                .flatMap(topic -> topic.topicPartitions().stream())
                .toList();
    }

    /**
     * Compares the topics on the brokers with those that the service started with.
     *
     * @param sourceGrew is run when a source has new partitions, and again at the next check if it fails
     * @throws UserError if the service cannot go on
     */
    void check(Runnable sourceGrew) {
        Map<String, TopicIdentity> found = cluster.describe(admin, known.keySet());
        absences = found.size() == known.size() ? 0 : absences + 1;
        for (TopicIdentity before : known.values()) {
            TopicIdentity now = found.get(before.name());
            if (now == null ? absences > MOST_ABSENCES : !now.id().equals(before.id())) {
                throw new UserError("the topic " + before.name()
                        + " was deleted while the service was using it. Start the service again to go on");
            }
            if (now != null && now.partitions() > before.partitions()) {
                grew(before, now, sourceGrew);
            }
        }
    }

    private void grew(TopicIdentity before, TopicIdentity now, Runnable sourceGrew) {
        if (cluster.topics().copartitioned().contains(now.name())) {
            throw new UserError(now.name() + " now has " + now.partitions() + " partitions, but the service has "
                    + before.partitions() + ". " + TopicSetup.FIXED_COUNT);
        }
        if (sources.contains(now.name())) {
            sourceGrew.run();
        }
        known.put(now.name(), now);
    }
}
