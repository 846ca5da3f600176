package dev.trellis.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.cluster.TopicIdentity;
import dev.trellis.service.cluster.TopicSetup;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.models.ModelLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives every input partition a committed offset before it is read, and remembers which partitions have had one. A
 * missing offset is then either new or lost, and after a loss the service refuses to guess where to go on.
 */
final class InputPositions {
    private static final Logger LOG = LoggerFactory.getLogger(InputPositions.class);

    /** Longer than a transaction that a killed instance left open can last. */
    private static final Duration PENDING_OFFSETS = Duration.ofSeconds(90);

    private static final int ATTEMPTS = 20;

    private final Cluster cluster;
    private final Admin admin;
    private final Topics topics;
    private final ResumePoint newSources;

    InputPositions(Cluster cluster, Admin admin) {
        this.cluster = cluster;
        this.admin = admin;
        topics = cluster.topics();
        Object reset = Cluster.streamsSetting(cluster.settings(Map.of()), ConsumerConfig.AUTO_OFFSET_RESET_CONFIG);
        newSources = "latest".equals(reset) ? ResumePoint.LATEST : ResumePoint.EARLIEST;
    }

    /**
     * Makes the service's own inputs and these source topics ready to be read.
     *
     * @param afterLoss where the user has said to go on after a loss; without it, a loss is refused
     */
    void prepare(List<String> sources, @Nullable ResumePoint afterLoss) {
        try (ModelLog log = new ModelLog(cluster);
                KafkaConsumer<byte[], byte[]> group = cluster.groupObserver()) {
            Supplier<Plan> planner = () -> new Plan(log, group, sources, afterLoss);
            for (int attempt = 1; !planner.get().isEmpty(); attempt++) {
                try {
                    commit(planner, group);
                    return;
                } catch (KafkaException e) {
                    if (attempt == ATTEMPTS || !isFenced(e)) {
                        throw e;
                    }
                    LockSupport.parkNanos(ThreadLocalRandom.current()
                            .nextLong(Duration.ofSeconds(1).toNanos()));
                }
            }
        }
    }

    private static boolean isFenced(KafkaException failure) {
        return Cluster.causes(failure)
                .anyMatch(cause -> cause instanceof ProducerFencedException
                        || cause instanceof InvalidProducerEpochException
                        || cause instanceof InvalidTxnStateException);
    }

    /** Plans again under the lock, so that no instance moves an offset that another has already set and read from. */
    private void commit(Supplier<Plan> planner, KafkaConsumer<byte[], byte[]> group) {
        try (KafkaProducer<byte[], byte[]> producer = cluster.exclusiveProducer("positions")) {
            producer.initTransactions();
            Plan plan = planner.get();
            if (!plan.losses.isEmpty() && plan.afterLoss == null) {
                throw new UserError(
                        plan.losses.values().iterator().next()
                                + (plan.losses.size() > 1
                                        ? "; likewise "
                                                + Text.list(List.copyOf(plan.losses.keySet())
                                                        .subList(1, plan.losses.size()))
                                        : "")
                                + ". To go on, start once with `--resume-at earliest`, which may apply events again, or `--resume-at latest`, which may skip some");
            }
            producer.beginTransaction();
            for (TopicIdentity topic : plan.changed) {
                var unused = producer.send(
                        new ProducerRecord<>(topics.models(), 0, topic.key().getBytes(UTF_8), topic.toBytes()));
            }
            if (!plan.starts.isEmpty()) {
                producer.sendOffsetsToTransaction(plan.starts, group.groupMetadata());
            }
            producer.commitTransaction();
            plan.losses.values().forEach(loss -> LOG.warn("Going on as --resume-at says, although {}", loss));
            plan.recreated.stream()
                    .filter(topic -> !plan.losses.containsKey(topic))
                    .forEach(topic -> LOG.warn(
                            "The topic {} was deleted and created again. It is read from its start; whatever the old one held unread is gone",
                            topic));
        }
    }

    /** What must be written before the inputs can be read, as things stand. */
    private final class Plan {
        final Map<TopicPartition, OffsetAndMetadata> starts = new HashMap<>();
        final List<TopicIdentity> changed;
        final Set<String> recreated = new TreeSet<>();

        /** For each topic that has lost offsets or data, a description of the first loss. */
        final Map<String, String> losses = new LinkedHashMap<>();

        final @Nullable ResumePoint afterLoss;
        private final Map<String, TopicIdentity> remembered;
        private final Map<TopicPartition, Long> firsts;
        private final Map<TopicPartition, Long> committed;
        private final Map<TopicPartition, Long> ends;

        /** Whether the models topic was copied from another cluster, where every topic had another id. */
        private final boolean moved;

        Plan(ModelLog log, KafkaConsumer<byte[], byte[]> group, List<String> sources, @Nullable ResumePoint afterLoss) {
            this.afterLoss = afterLoss;
            TopicPartition models = new TopicPartition(topics.models(), 0);
            log.readTo(requireNonNull(cluster.ends(admin, List.of(models)).get(models)));
            remembered = log.topics();
            Map<Boolean, List<TopicIdentity>> byRole = cluster
                    .describe(
                            admin,
                            Stream.of(topics.stores(), topics.inputs(), sources)
                                    .flatMap(List::stream)
                                    .toList())
                    .values()
                    .stream()
                    .collect(Collectors.partitioningBy(topic -> topics.stores().contains(topic.name())));
            List<TopicIdentity> stores = requireNonNull(byRole.get(true));
            List<TopicIdentity> inputs = requireNonNull(byRole.get(false));
            changed = Stream.concat(stores.stream(), inputs.stream())
                    .filter(topic -> !topic.equals(remembered.get(topic.name())))
                    .toList();
            moved = stores.stream().anyMatch(topic -> topic.name().equals(topics.models()) && hasOtherId(topic));
            List<TopicPartition> partitions = partitionsOf(inputs.stream());
            firsts = group.beginningOffsets(partitions);
            committed = committed(group, partitions);
            ends = cluster.ends(admin, partitions);
            stores.forEach(this::checkStore);
            // Older releases recorded no topics. Even so, state without any committed offset shows that offsets were
            // lost.
            boolean forgotten = remembered.isEmpty() && committed.isEmpty() && hasState(stores);
            inputs.forEach(topic -> topic.topicPartitions().forEach(partition -> place(topic, partition, forgotten)));
        }

        boolean isEmpty() {
            return starts.isEmpty() && changed.isEmpty() && losses.isEmpty();
        }

        private static List<TopicPartition> partitionsOf(Stream<TopicIdentity> some) {
            return some.flatMap(topic -> topic.topicPartitions().stream()).toList();
        }

        /** An offset counts as missing only once no open transaction could still commit one. */
        private Map<TopicPartition, Long> committed(
                KafkaConsumer<byte[], byte[]> group, List<TopicPartition> partitions) {
            Map<TopicPartition, Long> offsets = cluster.committed(admin);
            Set<TopicPartition> missing = new HashSet<>(partitions);
            missing.removeAll(offsets.keySet());
            if (!missing.isEmpty()) {
                offsets.putAll(Cluster.offsets(group.committed(missing, PENDING_OFFSETS)));
            }
            return offsets;
        }

        private boolean hasState(List<TopicIdentity> stores) {
            return cluster
                    .ends(
                            admin,
                            partitionsOf(stores.stream()
                                    .filter(topic -> topics.changelogs().contains(topic.name()))))
                    .values()
                    .stream()
                    .anyMatch(end -> end > 0);
        }

        private boolean hasOtherId(TopicIdentity topic) {
            return !remembered.getOrDefault(topic.name(), topic).id().equals(topic.id());
        }

        private void checkStore(TopicIdentity topic) {
            int before = remembered.getOrDefault(topic.name(), topic).partitions();
            if (!moved && hasOtherId(topic)) {
                losses.put(
                        topic.name(),
                        "the topic " + topic.name() + " was deleted, and what Trellis had stored there with it");
            } else if (before != topic.partitions() && topics.changelogs().contains(topic.name())) {
                throw new UserError(topic.name() + " has " + topic.partitions()
                        + " partitions, but its state was written for " + before + ". " + TopicSetup.FIXED_COUNT);
            }
        }

        private void place(TopicIdentity topic, TopicPartition partition, boolean forgotten) {
            String loss = loss(topic, partition, forgotten);
            if (loss != null) {
                losses.putIfAbsent(topic.name(), loss);
                start(partition, requireNonNullElse(afterLoss, ResumePoint.EARLIEST));
            } else if (!committed.containsKey(partition)) {
                start(partition, isNewSource(topic) ? newSources : ResumePoint.EARLIEST);
                if (!moved && hasOtherId(topic)) {
                    recreated.add(topic.name());
                }
            }
        }

        private boolean isNewSource(TopicIdentity topic) {
            return !topics.inputs().contains(topic.name())
                    && !remembered.containsKey(topic.name())
                    && topic.topicPartitions().stream().noneMatch(committed::containsKey);
        }

        private @Nullable String loss(TopicIdentity topic, TopicPartition partition, boolean forgotten) {
            Long offset = committed.get(partition);
            String place = "partition " + partition.partition() + " of " + topic.name();
            if (!moved && hasOtherId(topic)) {
                return offset == null
                        ? null
                        : topic.name()
                                + " was deleted and created again, and the service's offsets may be those of the old topic";
            }
            long first = requireNonNull(firsts.get(partition));
            long end = requireNonNull(ends.get(partition));
            if (offset == null) {
                TopicIdentity before = remembered.get(topic.name());
                boolean hadOne = forgotten || (before != null && partition.partition() < before.partitions());
                return hadOne && end > 0
                        ? "the service's offset in " + place
                                + " has expired or was deleted (kafka-consumer-groups.sh can set it again, for the group "
                                + topics.name() + ")"
                        : null;
            }
            if (offset < first) {
                return "offsets " + offset + " to " + (first - 1) + " of " + place
                        + " were deleted before the service had read them";
            }
            return offset > end ? place + " ends at offset " + end + ", but the service had read to " + offset : null;
        }

        private void start(TopicPartition partition, ResumePoint point) {
            starts.put(
                    partition,
                    new OffsetAndMetadata(
                            requireNonNull((point == ResumePoint.LATEST ? ends : firsts).get(partition))));
        }
    }
}
