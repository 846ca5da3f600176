package dev.trellis.kafka;

import dev.trellis.event.UserError;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.RecordWriter;
import dev.trellis.service.wire.SchemaRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Writes one type of result in one framing. */
final class ResultSerializer<T extends SpecificRecord> implements Serializer<T> {
    private final Channel channel;
    private final Format format;
    private final @Nullable SchemaRegistry registry;
    private final byte[] singleObjectHeader;
    private final Map<String, Framing> registered = new ConcurrentHashMap<>();

    ResultSerializer(Channel channel, Format format, @Nullable SchemaRegistry registry) {
        this.channel = channel;
        this.format = format;
        this.registry = registry;
        singleObjectHeader = Framing.SINGLE_OBJECT.header(channel);
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable T result) {
        try {
            return result == null ? null : RecordWriter.write(result, channel, format, framing(topic));
        } catch (UserError e) {
            throw new SerializationException(
                    "cannot write the " + channel.schema().getName() + " to " + topic + ": " + e.getMessage(), e);
        }
    }

    private Framing framing(String topic) {
        SchemaRegistry client = registry;
        return client == null
                ? any -> singleObjectHeader
                : registered.computeIfAbsent(topic, name -> Framing.registered(client, List.of(channel), any -> name));
    }
}
