package dev.trellis.service.topology;

import dev.trellis.engine.event.Origin;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.ValueReader;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record on its way to its key's partition.
 *
 * @param event the event that a source's record became, or null where the original bytes are to be read again
 */
public record ReroutedRecord(
        String model, InputRecord original, @Nullable Event event) {
    /** What a broker's default limit leaves for a value, beside a key and a batch's own overhead. */
    private static final int MOST_BYTES = (1 << 20) - 2 * Limits.KEY_BYTES;

    /** A source's original bytes are only needed for a rejection, so they are left out if they do not fit beside the event. */
    public byte[] toBytes(List<String> fields) {
        byte[] bytes = pack(original.origin(), fields);
        if (bytes.length > MOST_BYTES && event != null) {
            bytes = pack(original.origin().withoutBytes(), fields);
        }
        if (bytes.length > MOST_BYTES) {
            throw new BadEvent(
                    Reason.TOO_LARGE, "the event has " + bytes.length + " bytes; the limit is " + Limits.RECORD_BYTES);
        }
        return bytes;
    }

    private byte[] pack(Origin origin, List<String> fields) {
        Packer out = new Packer().putText(model).putOptionalBytes(original.key());
        origin.write(out);
        out.putOptionalBytes(event == null ? original.header(ValueReader.SCHEMA_HEADER) : null)
                .putFlag(event != null);
        if (event != null) {
            event.values()
                    .write(
                            fields,
                            out.putLong(event.time())
                                    .putOptionalText(event.id())
                                    .putOptionalText(event.label()));
        }
        return StoredValue.seal(out);
    }

    public static ReroutedRecord read(byte @Nullable [] bytes) {
        StoredValue.Payload payload = StoredValue.open(bytes);
        try {
            if (payload != null) {
                ByteBuffer in = payload.bytes();
                String model = Packer.text(in);
                byte[] key = Packer.optionalBytes(in);
                Origin origin = Origin.read(in);
                byte[] schema = Packer.optionalBytes(in);
                Event event = Packer.flag(in)
                        ? new Event(in.getLong(), Packer.optionalText(in), Packer.optionalText(in), Values.read(in))
                        : null;
                return new ReroutedRecord(model, new InputRecord(key, origin, name -> schema), event);
            }
        } catch (BufferUnderflowException e) {
            // It is a stored value of another kind, and is rejected like any other foreign bytes.
        }
        throw new BadEvent(Reason.UNREADABLE, "this topic is internal, and Trellis did not write the record");
    }
}
