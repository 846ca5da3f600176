package dev.trellis.service;

import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.SourceSet;
import dev.trellis.service.topology.Topologies;
import dev.trellis.service.topology.TopologyContext;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs Kafka Streams for the sources that were last published, and starts it anew when they change. */
final class StreamsClient implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StreamsClient.class);
    private static final Duration CLOSING = Duration.ofSeconds(20);

    private final Cluster cluster;
    private final Admin admin;
    private final TopologyContext wiring;
    private final Map<String, Object> config;
    private final boolean returns;
    private final GroupMembers members;
    private final InputPositions positions;
    private final Listener listener;
    private volatile @Nullable Running running;
    private boolean closed;

    private record Running(SourceSet sources, KafkaStreams streams, TopicWatch topics) {}

    interface Listener {
        /** A client is about to start. */
        void starting(KafkaStreams streams);

        /** These are the partitions to be read. */
        void reading(List<TopicPartition> inputs);

        /** A client has stopped unexpectedly. */
        void stopped();
    }

    StreamsClient(Cluster cluster, Admin admin, TopologyContext wiring, ServiceSettings settings, Listener listener) {
        this.cluster = cluster;
        this.admin = admin;
        this.wiring = wiring;
        this.listener = listener;
        config = cluster.settings(settings.streamsDefaults(cluster.topics().name()));
        returns = settings.returns();
        members = new GroupMembers(cluster, admin, String.valueOf(config.get(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG)));
        positions = new InputPositions(cluster, admin);
    }

    /** Null while this instance waits for the others to switch to the same sources. */
    @Nullable
    KafkaStreams streams() {
        Running now = running;
        return now == null ? null : now.streams;
    }

    /** The longest that Kafka may normally take to abort a transaction and to give a task a new owner, in seconds. */
    long recoverySeconds() {
        return Stream.of(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG)
                        .mapToLong(name -> Long.parseLong(String.valueOf(Cluster.streamsSetting(config, name))
                                .strip()))
                        .sum()
                / 1000;
    }

    /** Restarts Streams if the sources have changed, and otherwise checks the topics. It is called periodically. */
    synchronized void follow(SourceSet wanted) {
        Running now = running;
        if (closed) {
            return;
        }
        if (now != null && now.sources.equals(wanted)) {
            now.topics.check(() -> positions.prepare(wanted.topics(), null));
            listener.reading(now.topics.inputs());
            return;
        }
        if (now != null) {
            LOG.warn(
                    "An instance has started with other sources, which this one takes up. They read: {}",
                    wanted.topics());
            stop(CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
        }
        if (members.admit(wanted)) {
            start(wanted);
        }
    }

    private void start(SourceSet sources) {
        TopicWatch topics = new TopicWatch(cluster, admin, sources.topics());
        Map<String, Object> own = new HashMap<>(config);
        own.put(
                StreamsConfig.CLIENT_ID_CONFIG,
                GroupMembers.clientId(String.valueOf(config.get(StreamsConfig.CLIENT_ID_CONFIG)), sources));
        KafkaStreams streams = cluster.create(
                () -> new KafkaStreams(Topologies.build(wiring, sources.sources()), new StreamsConfig(own)));
        streams.setStateListener((now, before) -> {
            if (now.hasCompletedShutdown() && streams.equals(streams())) {
                listener.stopped();
            }
        });
        running = new Running(sources, streams, topics);
        listener.reading(topics.inputs());
        listener.starting(streams);
        streams.start();
    }

    private void stop(CloseOptions.GroupMembershipOperation membership) {
        Running now = running;
        running = null;
        if (now != null) {
            now.streams.close(CloseOptions.timeout(CLOSING).withGroupMembershipOperation(membership));
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        stop(
                returns
                        ? CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP
                        : CloseOptions.GroupMembershipOperation.LEAVE_GROUP);
    }
}
