package dev.trellis.streams;

import dev.trellis.event.Packer;
import dev.trellis.event.Stored;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * What tells a topic from one that was created again under its name, or was given more partitions.
 *
 * @param id the id that the brokers gave it
 */
record TopicIdentity(String name, String id, int partitions) {
    static final String KEY_PREFIX = "topic/";

    List<TopicPartition> topicPartitions() {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    String key() {
        return KEY_PREFIX + name;
    }

    byte[] toBytes() {
        return Stored.seal(new Packer().putText(name).putText(id).putInt(partitions));
    }

    static TopicIdentity read(ByteBuffer in) {
        return new TopicIdentity(Packer.text(in), Packer.text(in), in.getInt());
    }
}
