package dev.trellis.service.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.internal.text.Text;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.SchemaRegistry;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** How to reach Kafka and the schema registry. Its failures become messages that give away no secret. */
public final class Cluster {
    public static final Duration PATIENCE = Duration.ofSeconds(15);

    private static final Duration FIRST_CONTACT = Duration.ofSeconds(8);

    private final Map<String, String> properties;
    private final Topics topics;
    private final @Nullable SchemaRegistry registry;

    /** Takes native Kafka settings, which must include {@code bootstrap.servers}. */
    public Cluster(Map<String, String> properties, Topics topics, @Nullable SchemaRegistry registry) {
        this.properties = Map.copyOf(properties);
        this.topics = topics;
        this.registry = registry;
    }

    public Topics topics() {
        return topics;
    }

    public @Nullable SchemaRegistry registry() {
        return registry;
    }

    public String address() {
        return String.valueOf(properties.get(CommonClientConfigs.BOOTSTRAP_SERVERS_CONFIG));
    }

    /** The framing for Avro written to these channels. */
    public Framing framing(Format format, List<Channel> channels) {
        return registry == null || format == Format.JSON
                ? Framing.SINGLE_OBJECT
                : Framing.registered(registry, channels, topics::of);
    }

    /** The user's settings over some defaults. */
    public Map<String, Object> settings(Map<String, Object> defaults) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.putIfAbsent(CommonClientConfigs.ENABLE_METRICS_PUSH_CONFIG, false);
        settings.putAll(properties);
        return settings;
    }

    /** A client's setting as Kafka Streams would find it, where one with a prefix wins. */
    public static @Nullable Object streamsSetting(Map<String, Object> settings, String name) {
        return Stream.of("main.consumer.", "consumer.", "producer.", "")
                .flatMap(prefix -> Stream.ofNullable(settings.get(prefix + name)))
                .findFirst()
                .orElse(null);
    }

    public Admin admin() {
        return create(() -> Admin.create(settings(Map.of(
                AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                (int) PATIENCE.toMillis(),
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                (int) FIRST_CONTACT.toMillis()))));
    }

    /** A consumer of committed records that belongs to no group. */
    public KafkaConsumer<byte[], byte[]> consumer() {
        return consumer(Map.of());
    }

    /** A consumer that reads the service's committed offsets, without joining its group. */
    public KafkaConsumer<byte[], byte[]> groupObserver() {
        return consumer(Map.of(ConsumerConfig.GROUP_ID_CONFIG, topics.name()));
    }

    private KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> group) {
        Map<String, Object> settings = settings(Map.of(
                ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG,
                100,
                ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
                10_000,
                ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG,
                (int) PATIENCE.toMillis()));
        settings.keySet().removeAll(Set.of(ConsumerConfig.GROUP_ID_CONFIG, ConsumerConfig.GROUP_INSTANCE_ID_CONFIG));
        settings.putAll(group);
        settings.putAll(Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false,
                ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
                "earliest",
                ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
                false));
        return create(() -> new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    public KafkaProducer<byte[], byte[]> producer() {
        return producer(Map.of());
    }

    /** A producer that fences every earlier one with its transactional id, which makes it a lock for the whole service. */
    public KafkaProducer<byte[], byte[]> exclusiveProducer(String name) {
        return producer(Map.of(
                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                topics.name() + "-" + name,
                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                (int) FIRST_CONTACT.toMillis()));
    }

    private KafkaProducer<byte[], byte[]> producer(Map<String, Object> fixed) {
        Map<String, Object> settings = settings(Map.of(
                ProducerConfig.BATCH_SIZE_CONFIG,
                256 << 10,
                ProducerConfig.LINGER_MS_CONFIG,
                5,
                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                (int) PATIENCE.toMillis()));
        settings.putAll(fixed);
        return create(() -> new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer()));
    }

    public <T> T create(Supplier<T> client) {
        try {
            return client.get();
        } catch (KafkaException | IllegalArgumentException e) {
            throw explain(e);
        }
    }

    /** Fails with one line unless a broker answers. */
    public void requireReachable() {
        try (Admin admin = admin()) {
            await(admin.describeCluster(new DescribeClusterOptions().timeoutMs((int) FIRST_CONTACT.toMillis()))
                    .nodes());
        }
    }

    /** Creates any of the given topics that do not exist, with the cluster's default settings. */
    public void createMissing(List<String> names, int partitions) {
        if (!names.isEmpty()) {
            try (Admin admin = admin()) {
                Set<String> present = await(admin.listTopics().names());
                await(admin.createTopics(names.stream()
                                .distinct()
                                .filter(name -> !present.contains(name))
                                .map(name -> new NewTopic(name, Optional.of(partitions), Optional.empty()))
                                .toList())
                        .all());
            }
        }
    }

    /** A topic's partitions. It fails with one line if there is no such topic. */
    public List<TopicPartition> partitions(String topic) {
        try (Admin admin = admin()) {
            int count = partitionCount(admin, topic)
                    .orElseThrow(() -> new UserError("the topic " + topic + " does not exist at " + address()
                            + (topic.startsWith(topics.name() + ".") ? "; `trellis serve` creates it" : "")));
            return IntStream.range(0, count)
                    .mapToObj(partition -> new TopicPartition(topic, partition))
                    .toList();
        }
    }

    public OptionalInt partitionCount(Admin admin, String topic) {
        return describe(admin, List.of(topic)).values().stream()
                .mapToInt(TopicIdentity::partitions)
                .findFirst();
    }

    /** Describes the given topics, in the order given. Topics that do not exist are left out. */
    public Map<String, TopicIdentity> describe(Admin admin, Collection<String> names) {
        Map<String, KafkaFuture<TopicDescription>> answers = admin.describeTopics(
                        names, new DescribeTopicsOptions().timeoutMs((int) FIRST_CONTACT.toMillis()))
                .topicNameValues();
        Map<String, TopicIdentity> found = new LinkedHashMap<>();
        for (String name : names) {
            try {
                TopicDescription topic = await(requireNonNull(answers.get(name)));
                found.put(
                        name,
                        new TopicIdentity(
                                name,
                                topic.topicId().toString(),
                                topic.partitions().size()));
            } catch (UserError e) {
                if (e.getCause() instanceof AuthorizationException) {
                    throw new UserError("this Kafka user may not describe the topic " + name, e.getCause());
                } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw e;
                }
            }
        }
        return found;
    }

    /** The service's committed offsets, without those of open transactions. */
    public Map<TopicPartition, Long> committed(Admin admin) {
        return offsets(await(admin.listConsumerGroupOffsets(topics.name()).partitionsToOffsetAndMetadata()));
    }

    public static Map<TopicPartition, Long> offsets(Map<TopicPartition, @Nullable OffsetAndMetadata> committed) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        committed.forEach((partition, offset) -> {
            if (offset != null) {
                offsets.put(partition, offset.offset());
            }
        });
        return offsets;
    }

    /** The offsets after each partition's last record, whether that is committed or not. */
    public Map<TopicPartition, Long> ends(Admin admin, Collection<TopicPartition> partitions) {
        Map<TopicPartition, Long> ends = new HashMap<>();
        await(admin.listOffsets(partitions.stream()
                                .collect(Collectors.toMap(partition -> partition, partition -> OffsetSpec.latest())))
                        .all())
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    public <T> T await(Future<T> future) {
        try {
            return future.get();
        } catch (ExecutionException e) {
            throw explain(requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptException(e);
        }
    }

    public static Stream<Throwable> causes(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
    }

    /** A Kafka failure in one line. */
    public UserError explain(Throwable failure) {
        Throwable root = failure;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (Arrays.stream(cause.getStackTrace())
                    .anyMatch(frame -> frame.getClassName().endsWith(".JaasConfig"))) {
                // The parser's own message quotes the text, password and all.
                return new UserError(
                        "sasl.jaas.config is not valid: it needs the form MODULE required username=\"...\" password=\"...\";");
            }
            root = root instanceof AuthenticationException ? root : cause;
        }
        if (root instanceof TimeoutException) {
            return new UserError(
                    "no Kafka broker answers at " + address()
                            + "; check --bootstrap-server and the security settings, or start `trellis serve`",
                    failure);
        }
        String message = root instanceof NoSuchFileException
                ? "no such file: " + root.getMessage()
                : requireNonNullElse(root.getMessage(), root.toString());
        return new UserError("Kafka at " + address() + ": " + Text.excerpt(message, 400), failure);
    }
}
