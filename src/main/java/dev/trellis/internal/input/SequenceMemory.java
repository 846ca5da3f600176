package dev.trellis.internal.input;

import dev.trellis.event.Event;
import dev.trellis.internal.codec.Packer;
import it.unimi.dsi.fastutil.longs.LongList;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a sequence remembers besides its probabilities: when its last event was, and each input's cells. The cells are
 * stored under a hash of their input's definition, so a new version of the model keeps those of the inputs that it shares.
 */
public final class SequenceMemory {
    /** The time that the next gap is measured from. */
    public long lastTime = Event.NO_TIME;

    private long[] ids = {};
    private double[][] cells = {};

    /** The cells for these inputs, which are new for any that it has not had. */
    @SuppressWarnings(
            "ReferenceEquality") // Each layout has one array of ids, so this is the quick test for "the same layout".
    double[][] cellsFor(long[] wanted, List<DerivedInput> inputs) {
        if (ids != wanted) {
            LongList had = LongList.of(ids);
            double[][] before = cells;
            cells = IntStream.range(0, wanted.length)
                    .mapToObj(i -> had.contains(wanted[i])
                            ? before[had.indexOf(wanted[i])].clone()
                            : new double[inputs.get(i).memory()])
                    .toArray(double[][]::new);
            ids = wanted;
        }
        return cells;
    }

    public int footprint() {
        int bytes = 64;
        for (double[] row : cells) {
            bytes += 24 + Double.BYTES * row.length;
        }
        return bytes;
    }

    public void write(Packer out) {
        out.putLong(lastTime).putInt(ids.length);
        for (int i = 0; i < ids.length; i++) {
            out.putLong(ids[i]).putInt(cells[i].length).putDoubles(cells[i], cells[i].length);
        }
    }

    public static SequenceMemory read(ByteBuffer in) {
        SequenceMemory memory = new SequenceMemory();
        memory.lastTime = in.getLong();
        memory.ids = new long[in.getInt()];
        memory.cells = new double[memory.ids.length][];
        for (int i = 0; i < memory.ids.length; i++) {
            memory.ids[i] = in.getLong();
            memory.cells[i] = new double[in.getInt()];
            Packer.doubles(in, memory.cells[i], memory.cells[i].length);
        }
        return memory;
    }
}
