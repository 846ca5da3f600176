package dev.trellis.service.topology;

import dev.trellis.service.cluster.Topics;
import dev.trellis.service.task.DeadlineIndex;
import dev.trellis.service.task.StoreBacking;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Source;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;

/** Builds the topology: one processor for Trellis's own input topics, and one for each of the user's. */
public final class Topologies {
    static final String REROUTED = "rerouted";
    static final String TALLIES = "tallies";

    static final String ENGINE = "engine";
    private static final long CLOCK_SKEW = Duration.ofMinutes(30).toMillis();

    private Topologies() {}

    public static Topology build(TopologyContext shared, List<Source> all) {
        Topics topics = shared.topics();
        // The engine comes first, so that its tasks keep their ids, and their state, as sources come and go.
        Topology topology = source(
                        new Topology(),
                        "input",
                        topics.of(Channel.OBSERVATIONS),
                        topics.of(Channel.LABELS),
                        topics.rerouted())
                .addProcessor(
                        ENGINE,
                        (ProcessorSupplier<byte[], byte[], byte[], byte[]>) () -> new EngineProcessor(shared),
                        "input")
                .addStateStore(StoreBacking.store(Topics.STATE_STORE), ENGINE)
                .addStateStore(DeadlineIndex.store(Topics.DEADLINE_STORE), ENGINE);
        Channel.OUTPUTS.forEach(channel -> sink(topology, ENGINE, channel.word(), topics.of(channel)));
        reroutingSink(topology, ENGINE, shared);
        topology.addSink(
                ENGINE + "-" + TALLIES,
                topics.tallies(),
                new ByteArraySerializer(),
                new ByteArraySerializer(),
                among(1),
                ENGINE);
        all.stream()
                .collect(Collectors.groupingBy(Source::topic, TreeMap::new, Collectors.toList()))
                .forEach((topic, sources) -> {
                    String name = "source-" + topic;
                    source(topology, name + "-input", topic)
                            .addProcessor(
                                    name,
                                    (ProcessorSupplier<byte[], byte[], byte[], byte[]>)
                                            () -> new SourceProcessor(shared, name, sources),
                                    name + "-input");
                    sink(topology, name, Channel.REJECTED.word(), topics.of(Channel.REJECTED));
                    reroutingSink(topology, name, shared);
                });
        return topology;
    }

    /** Has no offset reset, which would silently skip or repeat records. {@code InputPositions} sets where to read. */
    private static Topology source(Topology topology, String name, String... topics) {
        return topology.addSource(
                AutoOffsetReset.none(),
                name,
                Topologies::timestamp,
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer(),
                topics);
    }

    /** Streams dies on a negative timestamp, and a broker would refuse a changelog record stamped far ahead. */
    public static long timestamp(ConsumerRecord<Object, Object> record, long partitionTime) {
        long now = System.currentTimeMillis();
        return record.timestamp() < 0 || record.timestamp() > now + CLOCK_SKEW ? now : record.timestamp();
    }

    private static void sink(Topology topology, String parent, String word, String topic) {
        topology.addSink(parent + "-" + word, topic, new ByteArraySerializer(), new ByteArraySerializer(), parent);
    }

    /** Partitions by a fixed count, so that adding partitions to the topic cannot make a record be rerouted for ever. */
    @SuppressWarnings("removal") // The interface's one abstract method is the deprecated one.
    private static StreamPartitioner<byte[], byte[]> among(int partitions) {
        return (topic, key, value, count) ->
                key == null ? Optional.empty() : Optional.of(Set.of(Topics.home(key, partitions)));
    }

    private static void reroutingSink(Topology topology, String parent, TopologyContext shared) {
        topology.addSink(
                parent + "-" + REROUTED,
                shared.topics().rerouted(),
                new ByteArraySerializer(),
                new ByteArraySerializer(),
                among(shared.partitions()),
                parent);
    }
}
