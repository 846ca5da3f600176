package dev.trellis.files.run;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue of slots that can be filled in any order. The first few megabytes are on the heap, and the rest in a
 * temporary file. A slot is named by its address.
 */
public final class Spool implements AutoCloseable {
    private static final int SEGMENT_BITS = 20;
    private static final int SEGMENT_BYTES = 1 << SEGMENT_BITS;
    private static final int HEAP_SEGMENTS = 16;
    private static final int MAPPED_AT_ONCE = 16;

    private final List<@Nullable ByteBuffer> segments = new ArrayList<>();
    private final ArrayDeque<ByteBuffer> free = new ArrayDeque<>();
    private int heapSegments;
    private @Nullable FileChannel file;
    private long head;
    private long tail;

    /** Appends a slot of zeros and returns its address. */
    public long add(int bytes) {
        int size = Integer.BYTES + bytes;
        if (tail >> SEGMENT_BITS == segments.size() || offset(tail) + size + Integer.BYTES > SEGMENT_BYTES) {
            boolean empty = isEmpty();
            tail = (long) segments.size() << SEGMENT_BITS;
            segments.add(segment());
            skipTo(empty ? tail : head);
        }
        buffer(tail).putInt(offset(tail), size);
        tail += size;
        return tail - bytes;
    }

    private ByteBuffer segment() {
        if (free.isEmpty() && heapSegments < HEAP_SEGMENTS) {
            heapSegments++;
            return ByteBuffer.allocate(SEGMENT_BYTES);
        }
        if (free.isEmpty()) {
            mapMore();
        }
        return free.pop();
    }

    private void mapMore() {
        try {
            if (file == null) {
                file = FileChannel.open(
                        Files.createTempFile("trellis-rows", null),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            // Written, not just mapped, so that a full disk is an error here and not a crash later.
            long end = file.size();
            for (int i = 0; i < MAPPED_AT_ONCE; i++) {
                ByteBuffer zeros = ByteBuffer.wrap(Zeros.SEGMENT);
                while (zeros.hasRemaining()) {
                    file.write(zeros);
                }
            }
            ByteBuffer mapped = file.map(FileChannel.MapMode.READ_WRITE, end, (long) MAPPED_AT_ONCE * SEGMENT_BYTES);
            for (int i = 0; i < MAPPED_AT_ONCE; i++) {
                free.add(mapped.slice(i * SEGMENT_BYTES, SEGMENT_BYTES));
            }
        } catch (IOException e) {
            throw UserError.of("the temporary folder " + System.getProperty("java.io.tmpdir"), e);
        }
    }

    private static final class Zeros {
        static final byte[] SEGMENT = new byte[SEGMENT_BYTES];
    }

    /** The buffer that holds a slot, from {@link #offset} on. */
    ByteBuffer buffer(long address) {
        return requireNonNull(segments.get((int) (address >> SEGMENT_BITS)));
    }

    static int offset(long address) {
        return (int) address & (SEGMENT_BYTES - 1);
    }

    boolean isEmpty() {
        return head == tail;
    }

    /** The address of the oldest slot. */
    long first() {
        return head + Integer.BYTES;
    }

    void removeFirst() {
        head += buffer(head).getInt(offset(head));
        if (!isEmpty() && buffer(head).getInt(offset(head)) == 0) {
            skipTo((head | (SEGMENT_BYTES - 1)) + 1);
        }
    }

    private void skipTo(long address) {
        for (int done = (int) (head >> SEGMENT_BITS); done < address >> SEGMENT_BITS; done++) {
            free.push(requireNonNull(segments.set(done, null)).put(0, Zeros.SEGMENT));
        }
        head = address;
    }

    @Override
    public void close() {
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
