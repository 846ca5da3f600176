package dev.trellis.hmm;

import dev.trellis.event.Packer;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Consecutive events of one sequence, kept so that they can be smoothed or learned from. */
public final class Block {
    /** The label of an event whose state is not known. */
    public static final int UNLABELLED = -1;

    /** The filter before the first event, or null where the sequence begins with it. */
    final @Nullable Filter before;

    private final int width;
    private final DoubleArrayList rows;
    private final IntArrayList labels = new IntArrayList();
    private int length;

    /** The start of a sequence whose events have this many fields. */
    public Block(int width) {
        this(null, width);
    }

    Block(@Nullable Filter before, int width) {
        this(before, width, new DoubleArrayList());
    }

    private Block(@Nullable Filter before, int width, DoubleArrayList rows) {
        this.rows = rows;
        this.before = before;
        this.width = width;
    }

    /** Appends an event, with its state's index or {@link #UNLABELLED}. */
    public void add(double[] row, int label) {
        rows.addElements(rows.size(), row, 0, width);
        if (label != UNLABELLED) {
            while (labels.size() < length) {
                labels.add(UNLABELLED);
            }
            labels.add(label);
        }
        length++;
    }

    public int length() {
        return length;
    }

    public int width() {
        return width;
    }

    /** All values, event after event. The array is live, and may be longer than they are. */
    public double[] rows() {
        return rows.elements();
    }

    public int label(int index) {
        return index < labels.size() ? labels.getInt(index) : UNLABELLED;
    }

    public double value(int index, int field) {
        return rows.getDouble(index * width + field);
    }

    public double[] row(int index) {
        return Arrays.copyOfRange(rows(), index * width, (index + 1) * width);
    }

    /** A field's values, without the missing ones. */
    public DoubleStream values(int field) {
        return IntStream.range(0, length)
                .mapToDouble(index -> value(index, field))
                .filter(value -> !Double.isNaN(value));
    }

    IntStream labels() {
        return IntStream.range(0, length).map(this::label);
    }

    /** The same events, shared and not copied, with other labels. Those past the array's end have none. */
    Block withLabels(int[] others) {
        Block block = new Block(before, width, rows);
        block.length = length;
        block.labels.addElements(0, others);
        return block;
    }

    /** A copy of some of the events. One from the middle is taken as a sequence of its own. */
    public Block part(int from, int to) {
        Block block = new Block(from == 0 ? before : null, width);
        IntStream.range(from, to).forEach(index -> block.add(row(index), label(index)));
        return block;
    }

    public void write(Packer out) {
        out.putFlag(before != null);
        if (before != null) {
            before.write(out);
        }
        out.putInt(width).putInt(length).putDoubles(rows(), rows.size());
        for (int index = 0; index < length; index++) {
            out.putInt(label(index));
        }
    }

    public static Block read(ByteBuffer in, int states) {
        Block block = new Block(Packer.flag(in) ? Filter.read(in, states) : null, in.getInt());
        block.length = in.getInt();
        block.rows.size(block.length * block.width);
        Packer.doubles(in, block.rows(), block.rows.size());
        for (int index = 0; index < block.length; index++) {
            block.labels.add(in.getInt());
        }
        return block;
    }
}
