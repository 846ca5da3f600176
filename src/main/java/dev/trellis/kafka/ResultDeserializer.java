package dev.trellis.kafka;

import dev.trellis.event.UserError;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.KnownSchemas;
import dev.trellis.service.wire.SchemaRegistry;
import dev.trellis.service.wire.ValueReader;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Reads one type of result in any framing. */
final class ResultDeserializer<T extends SpecificRecord> implements Deserializer<T> {
    private final Channel channel;
    private final Class<T> type;
    private final @Nullable SchemaRegistry registry;
    private final KnownSchemas schemas;

    ResultDeserializer(Channel channel, Class<T> type, @Nullable SchemaRegistry registry, KnownSchemas schemas) {
        this.channel = channel;
        this.type = type;
        this.registry = registry;
        this.schemas = schemas;
    }

    @Override
    public @Nullable T deserialize(String topic, byte @Nullable [] value) {
        return deserialize(topic, null, value);
    }

    @Override
    public @Nullable T deserialize(String topic, @Nullable Headers headers, byte @Nullable [] value) {
        if (value == null) {
            return null;
        }
        Header schema = headers == null ? null : headers.lastHeader(ValueReader.SCHEMA_HEADER);
        // A reader belongs to one thread, and Kafka Streams shares a Serde among its threads.
        ValueReader reader = ValueReader.forLibrary(registry, schemas);
        try {
            return type.cast(reader.result(channel, value, schema == null ? null : schema.value()));
        } catch (UserError e) {
            throw new SerializationException(
                    "cannot read the " + type.getSimpleName() + " from " + topic + ": " + e.getMessage(), e);
        }
    }
}
