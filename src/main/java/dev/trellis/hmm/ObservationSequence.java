package dev.trellis.hmm;

import dev.trellis.internal.codec.Packer;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Consecutive events of one sequence, kept so that they can be smoothed or learned from. */
public final class ObservationSequence {
    /** The label of an event whose state is not known. */
    public static final int UNLABELLED = -1;

    /** The filter before the first event, or null where the sequence begins with it. */
    final @Nullable ForwardProbabilities before;

    private final int width;
    private final DoubleArrayList rows;
    private final IntArrayList labels = new IntArrayList();
    private int length;

    /** The start of a sequence whose events have this many fields. */
    public ObservationSequence(int width) {
        this(null, width);
    }

    ObservationSequence(@Nullable ForwardProbabilities before, int width) {
        this(before, width, new DoubleArrayList());
    }

    private ObservationSequence(@Nullable ForwardProbabilities before, int width, DoubleArrayList rows) {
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
    ObservationSequence withLabels(int[] others) {
        ObservationSequence block = new ObservationSequence(before, width, rows);
        block.length = length;
        block.labels.addElements(0, others);
        return block;
    }

    /** A copy of some of the events. One from the middle is taken as a sequence of its own. */
    public ObservationSequence part(int from, int to) {
        ObservationSequence block = new ObservationSequence(from == 0 ? before : null, width);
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

    public static ObservationSequence read(ByteBuffer in, int states) {
        ObservationSequence block =
                new ObservationSequence(Packer.flag(in) ? ForwardProbabilities.read(in, states) : null, in.getInt());
        block.length = in.getInt();
        block.rows.size(block.length * block.width);
        Packer.doubles(in, block.rows(), block.rows.size());
        for (int index = 0; index < block.length; index++) {
            block.labels.add(in.getInt());
        }
        return block;
    }
}
