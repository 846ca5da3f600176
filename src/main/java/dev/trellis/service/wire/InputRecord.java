package dev.trellis.service.wire;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.engine.event.Origin;
import dev.trellis.event.BadEvent;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** A record as a user wrote it. */
public record InputRecord(byte @Nullable [] key, Origin origin, Function<String, byte @Nullable []> headers)
        implements RecordPath.Envelope {
    private static final byte[] NOTHING = {};

    public static InputRecord of(Record<byte[], byte[]> record, RecordMetadata place) {
        Origin origin = new Origin(
                place.topic(),
                place.partition(),
                place.offset(),
                record.timestamp(),
                -1,
                requireNonNullElse(record.value(), NOTHING));
        return new InputRecord(
                record.key(), origin, name -> value(record.headers().lastHeader(name)));
    }

    public static InputRecord of(ConsumerRecord<byte[], byte[]> record) {
        Origin origin = new Origin(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                -1,
                requireNonNullElse(record.value(), NOTHING));
        return new InputRecord(
                record.key(), origin, name -> value(record.headers().lastHeader(name)));
    }

    private static byte @Nullable [] value(@Nullable Header header) {
        return header == null ? null : header.value();
    }

    @Override
    public byte @Nullable [] header(String name) {
        return headers.apply(name);
    }

    public TopicPartition partition() {
        return new TopicPartition(origin.topic(), origin.partition());
    }

    /** The key for a rejection: null if it is the key that is at fault. */
    @Nullable
    public String readableKey() {
        try {
            return ValueReader.key(key);
        } catch (BadEvent bad) {
            return null;
        }
    }
}
