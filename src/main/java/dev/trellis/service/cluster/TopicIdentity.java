package dev.trellis.service.cluster;

import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * What tells a topic from one that was created again under its name, or was given more partitions.
 *
 * @param id the id that the brokers gave it
 */
public record TopicIdentity(String name, String id, int partitions) {
    public static final String KEY_PREFIX = "topic/";

    public List<TopicPartition> topicPartitions() {
        return IntStream.range(0, partitions)
                .mapToObj(partition -> new TopicPartition(name, partition))
                .toList();
    }

    public String key() {
        return KEY_PREFIX + name;
    }

    public byte[] toBytes() {
        return StoredValue.seal(new Packer().putText(name).putText(id).putInt(partitions));
    }

    public static TopicIdentity read(ByteBuffer in) {
        return new TopicIdentity(Packer.text(in), Packer.text(in), in.getInt());
    }
}
