package dev.trellis.streams;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Origin;
import dev.trellis.wire.Place;
import dev.trellis.wire.ValueReader;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;

/** A record as a user wrote it. */
record Incoming(byte @Nullable [] key, Origin origin, Function<String, byte @Nullable []> headers)
        implements Place.Envelope {
    private static final byte[] NOTHING = {};

    static Incoming of(Record<byte[], byte[]> record, RecordMetadata place) {
        Origin origin = new Origin(
                place.topic(),
                place.partition(),
                place.offset(),
                record.timestamp(),
                -1,
                requireNonNullElse(record.value(), NOTHING));
        return new Incoming(record.key(), origin, name -> value(record.headers().lastHeader(name)));
    }

    static Incoming of(ConsumerRecord<byte[], byte[]> record) {
        Origin origin = new Origin(
                record.topic(),
                record.partition(),
                record.offset(),
                record.timestamp(),
                -1,
                requireNonNullElse(record.value(), NOTHING));
        return new Incoming(record.key(), origin, name -> value(record.headers().lastHeader(name)));
    }

    private static byte @Nullable [] value(@Nullable Header header) {
        return header == null ? null : header.value();
    }

    @Override
    public byte @Nullable [] header(String name) {
        return headers.apply(name);
    }

    TopicPartition partition() {
        return new TopicPartition(origin.topic(), origin.partition());
    }

    /** The key for a rejection: null if it is the key that is at fault. */
    @Nullable
    String readableKey() {
        try {
            return ValueReader.key(key);
        } catch (BadEvent bad) {
            return null;
        }
    }
}
