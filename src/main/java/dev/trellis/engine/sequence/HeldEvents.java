package dev.trellis.engine.sequence;

import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Origin;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.Limits;
import dev.trellis.internal.codec.Packer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A key's events that wait out the grace period, in order of time and then of arrival. */
final class HeldEvents {
    private static final int ENTRY_BYTES = 3 * Long.BYTES + Integer.BYTES;

    /** An event stays packed while it waits, because its key's state is written again at every record. */
    private record Entry(long time, long recordTimestamp, long waitStart, byte[] packed) {}

    /** An event whose wait is over. */
    record Released(Event event, Origin origin) {}

    private final List<Entry> entries = new ArrayList<>(0);
    private int bytes;

    boolean isEmpty() {
        return entries.isEmpty();
    }

    int size() {
        return entries.size();
    }

    int bytes() {
        return bytes;
    }

    void add(Event event, List<String> fields, Origin origin, Arrival arrival) {
        Packer out = new Packer().putOptionalText(event.label());
        event.values().write(fields, out);
        origin.write(out);
        int at = entries.size();
        while (at > 0 && entries.get(at - 1).time > event.time()) {
            at--;
        }
        insert(at, new Entry(event.time(), arrival.recordTimestamp(), arrival.waitStart(), out.toBytes()));
    }

    private void insert(int at, Entry entry) {
        entries.add(at, entry);
        bytes += ENTRY_BYTES + entry.packed.length;
    }

    /** The first event, if its time is at most this or too many bytes are held. */
    @Nullable
    Released release(long time) {
        return release(time, Integer.MAX_VALUE);
    }

    /** The first event, if its time is at most this, or if too many bytes or more than {@code most} events are held. */
    @Nullable
    Released release(long time, int most) {
        if (entries.isEmpty() || (entries.get(0).time > time && bytes <= Limits.HELD_BYTES && entries.size() <= most)) {
            return null;
        }
        Entry entry = entries.remove(0);
        bytes -= ENTRY_BYTES + entry.packed.length;
        ByteBuffer in = ByteBuffer.wrap(entry.packed);
        return new Released(new Event(entry.time, null, Packer.optionalText(in), Values.read(in)), Origin.read(in));
    }

    /** The greatest time of the events whose record timestamps are before this one. */
    long lastWrittenBefore(long recordTimestamp) {
        return last(entry -> entry.recordTimestamp < recordTimestamp);
    }

    /** The greatest time of the events that began to wait by this moment. */
    long lastWaitingSince(long waitStart) {
        return last(entry -> entry.waitStart <= waitStart);
    }

    private long last(Predicate<Entry> due) {
        for (int i = entries.size() - 1; i >= 0; i--) {
            if (due.test(entries.get(i))) {
                return entries.get(i).time;
            }
        }
        return Event.NO_TIME;
    }

    /** The least time of any event. Something must be held. */
    long firstTime() {
        return entries.get(0).time;
    }

    /** When the longest wait began. Something must be held. */
    long earliestWaitStart() {
        return entries.stream().mapToLong(Entry::waitStart).min().orElseThrow();
    }

    void write(Packer out) {
        out.putInt(entries.size());
        for (Entry entry : entries) {
            out.putLong(entry.time)
                    .putLong(entry.recordTimestamp)
                    .putLong(entry.waitStart)
                    .putOptionalBytes(entry.packed);
        }
    }

    static HeldEvents read(ByteBuffer in) {
        HeldEvents held = new HeldEvents();
        for (int left = in.getInt(); left > 0; left--) {
            held.insert(
                    held.size(),
                    new Entry(in.getLong(), in.getLong(), in.getLong(), requireNonNull(Packer.optionalBytes(in))));
        }
        return held;
    }
}
