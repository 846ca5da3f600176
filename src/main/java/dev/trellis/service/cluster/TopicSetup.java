package dev.trellis.service.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.service.wire.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;

/** Creates the topics that are missing, and refuses ones that would lose or split data. */
public final class TopicSetup {
    public static final String FIXED_COUNT =
            "A key's state lives in the partition that the key hashes to, so the count cannot change. Start a service under a new --name";

    private static final int DEFAULT_RECORD_LIMIT = 1 << 20;
    private static final Map<String, String> COMPACT = Map.of(
            TopicConfig.CLEANUP_POLICY_CONFIG,
            TopicConfig.CLEANUP_POLICY_COMPACT,
            // The segment being written is never compacted, and a restore reads all of it.
            TopicConfig.SEGMENT_BYTES_CONFIG,
            Integer.toString(64 << 20));

    private final Cluster cluster;
    private final Admin admin;
    private final Topics topics;

    public TopicSetup(Cluster cluster, Admin admin) {
        this.cluster = cluster;
        this.admin = admin;
        topics = cluster.topics();
    }

    public void ensureModels() {
        ensure(List.of(topic(topics.models(), 1, COMPACT)));
    }

    /**
     * Makes every topic ready, and returns the number of partitions that keys are spread over.
     *
     * @param asked the number that the user gave, if any
     */
    public int ensureAll(@Nullable Integer asked, int usual) {
        List<String> aligned = topics.copartitioned();
        Map<String, Integer> existing = new LinkedHashMap<>();
        cluster.describe(admin, aligned).forEach((name, topic) -> existing.put(name, topic.partitions()));
        int partitions = existing.values().stream().findFirst().orElse(requireNonNullElse(asked, usual));
        existing.forEach((topic, count) -> requireSame(topic + " has " + count, count, existing));
        if (asked != null) {
            requireSame("--partitions asks for " + asked, asked, existing);
        }
        List<NewTopic> wanted =
                new ArrayList<>(List.of(topic(topics.models(), 1, COMPACT), topic(topics.tallies(), 1, COMPACT)));
        aligned.forEach(name -> wanted.add(topic(name, partitions, name.endsWith("-changelog") ? COMPACT : Map.of())));
        topics.outputs()
                .forEach(name -> wanted.add(
                        topic(name, partitions, name.equals(topics.of(Channel.STATES)) ? COMPACT : Map.of())));
        ensure(wanted);
        return partitions;
    }

    private static void requireSame(String claim, int count, Map<String, Integer> existing) {
        existing.entrySet().stream()
                .findFirst()
                .filter(first -> first.getValue() != count)
                .ifPresent(first -> {
                    throw new UserError(claim + " partitions, but " + first.getKey() + " has " + first.getValue() + ". "
                            + FIXED_COUNT);
                });
    }

    /** Replication is left to the cluster's default. */
    private static NewTopic topic(String name, int partitions, Map<String, String> configs) {
        return new NewTopic(name, Optional.of(partitions), Optional.empty()).configs(configs);
    }

    private void ensure(List<NewTopic> wanted) {
        Set<String> present = cluster.await(admin.listTopics().names());
        List<NewTopic> missing =
                wanted.stream().filter(topic -> !present.contains(topic.name())).toList();
        Map<String, KafkaFuture<Void>> creations =
                missing.isEmpty() ? Map.of() : admin.createTopics(missing).values();
        List<NewTopic> denied = missing.stream()
                .filter(topic -> isDenied(requireNonNull(creations.get(topic.name()))))
                .toList();
        if (!denied.isEmpty()) {
            throw new UserError("this Kafka user may not create topics, and these are missing or hidden from it: "
                    + denied.stream()
                            .map(topic -> topic.name() + " (partitions: " + topic.numPartitions()
                                    + (topic.configs().isEmpty() ? ")" : ", compacted)"))
                            .collect(Collectors.joining(", ")));
        }
        requireSuitable(
                wanted.stream().filter(topic -> present.contains(topic.name())).toList());
        awaitVisible(missing.stream().map(NewTopic::name).toList());
    }

    /** A broker may hear of a new topic a moment after the controller has created it. */
    private void awaitVisible(List<String> names) {
        long deadline = System.nanoTime() + Cluster.PATIENCE.toNanos();
        while (cluster.describe(admin, names).size() < names.size() && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    private boolean isDenied(KafkaFuture<Void> creation) {
        try {
            cluster.await(creation);
            return false;
        } catch (UserError e) {
            if (e.getCause() instanceof AuthorizationException || e.getCause() instanceof TopicExistsException) {
                return e.getCause() instanceof AuthorizationException;
            }
            throw e;
        }
    }

    private void requireSuitable(List<NewTopic> found) {
        Map<ConfigResource, KafkaFuture<Config>> configs = admin.describeConfigs(
                        found.stream().map(TopicSetup::resource).toList())
                .values();
        for (NewTopic topic : found) {
            try {
                requireSuitable(topic, cluster.await(requireNonNull(configs.get(resource(topic)))));
            } catch (UserError e) {
                // The service must also run without permission to describe configs.
                if (!(e.getCause() instanceof AuthorizationException)) {
                    throw e;
                }
            }
        }
    }

    private static ConfigResource resource(NewTopic topic) {
        return new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    }

    private void requireSuitable(NewTopic topic, Config config) {
        String policy = config.get(TopicConfig.CLEANUP_POLICY_CONFIG).value();
        if (!topic.configs().isEmpty() && !policy.equals(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            throw new UserError("the topic " + topic.name() + " has cleanup.policy=" + policy
                    + ", so what Trellis stores there would expire; set it to compact");
        }
        if (topic.name().equals(topics.rerouted()) && policy.contains(TopicConfig.CLEANUP_POLICY_COMPACT)) {
            throw new UserError("the topic " + topic.name()
                    + " is compacted, which would drop events; set its cleanup.policy to delete");
        }
        boolean written = !List.of(topics.of(Channel.OBSERVATIONS), topics.of(Channel.LABELS))
                .contains(topic.name());
        if (written
                && Integer.parseInt(
                                config.get(TopicConfig.MAX_MESSAGE_BYTES_CONFIG).value())
                        < DEFAULT_RECORD_LIMIT) {
            throw new UserError("the topic " + topic.name() + " needs max.message.bytes of at least "
                    + DEFAULT_RECORD_LIMIT + ", Kafka's default");
        }
    }
}
