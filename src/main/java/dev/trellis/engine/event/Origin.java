package dev.trellis.engine.event;

import dev.trellis.event.Event;
import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Where an event came from: a topic's record, or a file's row.
 *
 * @param timestamp the record's timestamp; {@link Event#NO_TIME} for a file's row
 * @param row the place in a batch, or -1
 * @param bytes the record's value, or null where it was not kept
 */
public record Origin(String topic, int partition, long offset, long timestamp, int row, byte @Nullable [] bytes) {
    public Origin atRow(int batchRow) {
        return new Origin(topic, partition, offset, timestamp, batchRow, bytes);
    }

    public Origin withoutBytes() {
        return new Origin(topic, partition, offset, timestamp, row, null);
    }

    /** A unique id that is the same when the record is processed again. The hash tells a recreated topic apart. */
    public String id() {
        int hash = 31 * topic.hashCode() + Long.hashCode(timestamp);
        return Integer.toUnsignedString(hash, 36) + "-" + partition + "-" + offset + (row < 0 ? "" : "-" + row);
    }

    public void write(Packer out) {
        out.putText(topic)
                .putInt(partition)
                .putLong(offset)
                .putLong(timestamp)
                .putInt(row)
                .putOptionalBytes(bytes);
    }

    public static Origin read(ByteBuffer in) {
        return new Origin(
                Packer.text(in), in.getInt(), in.getLong(), in.getLong(), in.getInt(), Packer.optionalBytes(in));
    }
}
