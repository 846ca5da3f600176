package dev.trellis.internal.input;

import dev.trellis.event.Event;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Turns a sequence's events, in their final order, into a model's rows. It belongs to one thread, and to any number of its sequences. */
public final class RowDeriver {
    /** Bins and weekdays are small whole numbers, whose symbols are looked up once. */
    private static final int TABLED = 32;

    private final RowLayout layout;
    private final int fields;

    /** The value of each source for the event in hand. */
    private final double[] values;

    /** What each step of each input was given, to be remembered once the event has been accepted. */
    private final double[][] given;

    private final double[][] smallSymbols;
    private final double[] row;
    private double time;

    public RowDeriver(RowLayout layout) {
        this.layout = layout;
        fields = layout.fields().size();
        values = new double[fields + layout.inputs.size()];
        given = layout.inputs.stream()
                .map(input -> new double[input.steps().size()])
                .toArray(double[][]::new);
        row = new double[layout.slots.size()];
        smallSymbols = IntStream.range(0, row.length)
                .mapToObj(slot -> IntStream.range(0, needsLookup(slot) ? smallCount(slot) : 0)
                        .mapToDouble(value -> lookUp(slot, value))
                        .toArray())
                .toArray(double[][]::new);
    }

    private Symbols domain(int slot) {
        return layout.domains.get(layout.slotSources[slot]);
    }

    private int smallCount(int slot) {
        return domain(slot).size() > 0 ? domain(slot).size() : TABLED;
    }

    private boolean needsLookup(int slot) {
        return !layout.slots.get(slot).numeric()
                && !domain(slot).equals(layout.slots.get(slot).symbols());
    }

    private double lookUp(int slot, double value) {
        int index = layout.slots
                .get(slot)
                .symbols()
                .indexOf(domain(slot).size() > 0 ? domain(slot).names().get((int) value) : Text.of(value));
        return index < 0 ? Double.NaN : index;
    }

    /**
     * The row for an event's fields, which holds until the next call. The memory's cells do not change.
     *
     * @throws dev.trellis.event.BadEvent if a derived value does not suit the feature that reads it
     */
    public double[] derive(double[] event, int at, long when, SequenceMemory memory) {
        deriveUnchecked(event, at, when, memory);
        for (int slot = 0; slot < row.length; slot++) {
            layout.slots.get(slot).check(row[slot]);
        }
        return row;
    }

    /** As {@link #derive}, whatever the values are. */
    public double[] deriveUnchecked(double[] event, int at, long when, SequenceMemory memory) {
        time = when == Event.NO_TIME ? Double.NaN : (double) when;
        System.arraycopy(event, at, values, 0, fields);
        double[][] cells = memory.cellsFor(layout.ids, layout.inputs);
        for (int input = 0; input < cells.length; input++) {
            values[fields + input] = evaluate(input, cells[input]);
        }
        for (int slot = 0; slot < row.length; slot++) {
            row[slot] = convert(slot, values[layout.slotSources[slot]]);
        }
        return row;
    }

    private double evaluate(int number, double[] cells) {
        DerivedInput input = layout.inputs.get(number);
        double value = layout.inputSources[number] == RowLayout.TIME ? time : values[layout.inputSources[number]];
        for (int i = 0, at = 0;
                i < given[number].length;
                at += input.steps().get(i++).memory()) {
            given[number][i] = value;
            value = input.steps().get(i).apply(value, time, input.zone(), cells, at);
        }
        return value;
    }

    private double convert(int slot, double value) {
        double[] table = smallSymbols[slot];
        if (table.length == 0 || Double.isNaN(value)) {

            return value;
        }
        return value >= 0 && value < table.length && value == (int) value ? table[(int) value] : lookUp(slot, value);
    }

    /** The event that was last derived has been accepted. */
    public void remember(SequenceMemory memory) {
        double[][] cells = memory.cellsFor(layout.ids, layout.inputs);
        for (int number = 0; number < cells.length; number++) {
            List<InputStep> steps = layout.inputs.get(number).steps();
            for (int i = 0, at = 0; i < steps.size(); at += steps.get(i++).memory()) {
                steps.get(i).remember(given[number][i], time, cells[number], at);
            }
        }
    }

    /**
     * For simulation: sets the event's field that gives a slot this value, at the time that was last derived.
     *
     * @param settled the fields that an earlier slot has set, which stay as they are
     */
    public void invert(int slot, double wanted, SequenceMemory memory, double[] event, BitSet settled) {
        double[][] cells = memory.cellsFor(layout.ids, layout.inputs);
        double value = !needsLookup(slot)
                ? wanted
                : valueOf(layout.slots.get(slot).symbols().names().get((int) wanted), domain(slot));
        int source = layout.slotSources[slot];
        for (; source >= fields; source = layout.inputSources[source - fields]) {
            List<InputStep> steps = layout.inputs.get(source - fields).steps();
            for (int i = steps.size() - 1, at = cells[source - fields].length; i >= 0 && !Double.isNaN(value); i--) {
                at -= steps.get(i).memory();
                value = steps.get(i).invert(value, time, cells[source - fields], at);
            }
        }
        if (source != RowLayout.TIME && Math.abs(value) <= Limits.NUMBER && !settled.get(source)) {
            event[source] = value;
            settled.set(source);
        }
    }

    private static double valueOf(String symbol, Symbols domain) {
        return domain.size() == 0
                ? Text.number(symbol)
                : domain.indexOf(symbol) < 0 ? Double.NaN : domain.indexOf(symbol);
    }
}
