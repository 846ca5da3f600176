package dev.trellis.hmm;

import dev.trellis.internal.Internal;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.family.Sample;
import dev.trellis.internal.field.Field;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Consecutive events of one sequence, kept so that they can be smoothed or learned from. */
public final class ObservationSequence {
    /** The label of an event whose state is not known. */
    public static final int UNLABELLED = -1;

    private static final int SAMPLED = 50_000;

    /** The filter before the first event, or null where the sequence begins with it. */
    final @Nullable ForwardProbabilities before;

    private final int width;
    private final DoubleArrayList rows;
    private final IntArrayList labels = new IntArrayList();

    /** The milliseconds into each event, as far as any event has had a gap. */
    private final DoubleArrayList gaps;

    private int length;

    /** The start of a sequence whose events have this many fields. */
    public ObservationSequence(int width) {
        this(null, width);
    }

    ObservationSequence(@Nullable ForwardProbabilities before, int width) {
        this(before, width, new DoubleArrayList(), new DoubleArrayList());
    }

    private ObservationSequence(
            @Nullable ForwardProbabilities before, int width, DoubleArrayList rows, DoubleArrayList gaps) {
        this.gaps = gaps;
        this.rows = rows;
        this.before = before;
        this.width = width;
    }

    /** Whether it begins its sequence, as opposed to going on from earlier events. */
    @Internal
    public boolean begins() {
        return before == null || !before.started();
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

    /** As {@link #add(double[], int)}, with the milliseconds since the last event. NaN makes it one step. */
    public void add(double[] row, int label, double gap) {
        while (!Double.isNaN(gap) && gaps.size() <= length) {
            gaps.add(gaps.size() == length ? gap : Double.NaN);
        }
        add(row, label);
    }

    /** The milliseconds into an event, or NaN if they are not known. */
    public double gap(int index) {
        return index < gaps.size() ? gaps.getDouble(index) : Double.NaN;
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

    /** A field's values from all over some sequences, and all of them unless there are very many. */
    @Internal
    public static Sample sample(List<ObservationSequence> sequences, Field field, int column) {
        long present = sequences.stream()
                .mapToLong(sequence -> sequence.values(column).count())
                .sum();
        RandomGenerator random = new SplittableRandom(0);
        return new Sample(
                field,
                sequences.stream()
                        .flatMapToDouble(sequence -> sequence.values(column))
                        .filter(value -> present <= SAMPLED || random.nextLong(present) < SAMPLED));
    }

    /** Each event's label. */
    public IntStream labels() {
        return IntStream.range(0, length).map(this::label);
    }

    /** The same events, shared and not copied, with other labels. Those past the array's end have none. */
    public ObservationSequence withLabels(int[] others) {
        ObservationSequence sequence = new ObservationSequence(before, width, rows, gaps);
        sequence.length = length;
        sequence.labels.addElements(0, others);
        return sequence;
    }

    /** A copy of some of the events. One from the middle is taken as a sequence of its own. */
    public ObservationSequence part(int from, int to) {
        ObservationSequence sequence = new ObservationSequence(from == 0 ? before : null, width);
        IntStream.range(from, to).forEach(index -> sequence.add(row(index), label(index), gap(index)));
        return sequence;
    }

    @Internal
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
        ObservationSequence sequence =
                new ObservationSequence(Packer.flag(in) ? ForwardProbabilities.read(in, states) : null, in.getInt());
        sequence.length = in.getInt();
        sequence.rows.size(sequence.length * sequence.width);
        Packer.doubles(in, sequence.rows(), sequence.rows.size());
        for (int index = 0; index < sequence.length; index++) {
            sequence.labels.add(in.getInt());
        }
        return sequence;
    }
}
