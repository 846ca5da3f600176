package dev.trellis.service.wire;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.SchemaNormalization;

/** What goes before an Avro value to say which schema it has. */
public interface Framing {
    /** Avro's single-object encoding: a marker and the schema's fingerprint. */
    Framing SINGLE_OBJECT = channel -> ByteBuffer.allocate(10)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put((byte) 0xC3)
            .put((byte) 1)
            .putLong(SchemaNormalization.parsingFingerprint64(channel.schema()))
            .array();

    byte[] header(Channel channel);

    /** Confluent's framing. It registers these channels' schemas now, under their topics' usual subjects. */
    static Framing registered(SchemaRegistry registry, List<Channel> channels, Function<Channel, String> topics) {
        Map<Channel, byte[]> headers = new EnumMap<>(Channel.class);
        for (Channel channel : channels) {
            int id = registry.register(topics.apply(channel) + "-value", channel.schema());
            headers.put(channel, ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
        }
        return channel -> requireNonNull(headers.get(channel));
    }
}
