package dev.trellis.internal.input;

import dev.trellis.event.UserError;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Where each value of a model's row comes from: a field of the event, or a derived input. The event's fields are the
 * distinct ones that the row and the inputs need. Threads may share a layout.
 */
public final class RowLayout {
    /** The source of an input that reads the event's time. */
    static final int TIME = -1;

    final List<Field> slots;
    final List<DerivedInput> inputs;
    final long[] ids;

    // Sources are numbered with the event's fields first, and then the inputs.
    final int[] slotSources;
    final int[] inputSources;

    /** For each source, the symbols that its values are indexes into; none if they are numbers. */
    final List<Symbols> domains = new ArrayList<>();

    private final List<Field> fields;
    private final List<String> inputNames;
    private final boolean readsTime;

    /**
     * Lays out a row.
     *
     * @param slots the row's values, by name; a name may come more than once
     * @throws UserError if a field would have to be both a number and a symbol
     */
    public RowLayout(List<Field> slots, List<DerivedInput> inputs) {
        this.slots = List.copyOf(slots);
        this.inputs = inputs;
        readsTime = inputs.stream().anyMatch(DerivedInput::readsTime);
        inputNames = inputs.stream().map(DerivedInput::name).toList();
        Map<String, Field> byName = new LinkedHashMap<>();
        slots.stream()
                .filter(slot -> !inputNames.contains(slot.name()))
                .forEach(slot -> byName.putIfAbsent(slot.name(), slot));
        IntStream.range(0, inputs.size())
                .filter(i -> earlierInput(i) < 0 && !inputs.get(i).from().equals(DerivedInput.TIME))
                .forEach(i -> byName.putIfAbsent(inputs.get(i).from(), sourceField(inputs.get(i))));
        fields = List.copyOf(byName.values());
        Columns names = new Columns(Field.names(fields));
        slotSources = slots.stream()
                .mapToInt(slot -> inputNames.contains(slot.name())
                        ? fields.size() + inputNames.indexOf(slot.name())
                        : names.indexOf(slot.name()))
                .toArray();
        inputSources = IntStream.range(0, inputs.size())
                .map(i -> earlierInput(i) >= 0
                        ? fields.size() + earlierInput(i)
                        : inputs.get(i).from().equals(DerivedInput.TIME)
                                ? TIME
                                : names.indexOf(inputs.get(i).from()))
                .toArray();
        ids = new long[inputs.size()];
        fields.forEach(field -> domains.add(field.symbols()));
        IntStream.range(0, inputs.size()).forEach(this::describe);
        IntStream.range(0, slots.size())
                .filter(slot -> slots.get(slot).numeric())
                .forEach(slot ->
                        requireNumbers(slotSources[slot], slots.get(slot).name()));
    }

    private int earlierInput(int input) {
        return inputNames.subList(0, input).indexOf(inputs.get(input).from());
    }

    /** A field that is only passed on to a symbol is read as that symbol. */
    private Field sourceField(DerivedInput input) {
        return slots.stream()
                .filter(slot -> input.keepsValues() && slot.name().equals(input.name()) && !slot.numeric())
                .map(slot -> new Field(input.from(), slot.kind(), slot.symbols()))
                .findFirst()
                .orElse(new Field(input.from(), Field.Kind.NUMBER, Symbols.NONE));
    }

    /** An input's id covers all that its remembered values depend on. */
    private void describe(int number) {
        DerivedInput input = inputs.get(number);
        int source = inputSources[number];
        if (source != TIME && !input.keepsValues()) {
            requireNumbers(source, input.from());
        }
        domains.add(source == TIME ? Symbols.NONE : domains.get(source));
        ids[number] = Long.parseLong(
                input.document()
                        .with("symbols", domains.get(domains.size() - 1).names())
                        .with("source", source < fields.size() ? null : ids[source - fields.size()])
                        .hash(),
                16);
    }

    private void requireNumbers(int source, String name) {
        if (domains.get(source).size() > 0) {
            throw new UserError(Text.quote(name) + " is read as a symbol, so it cannot also serve as a number");
        }
    }

    /** The fields that are read from an event. */
    public List<Field> fields() {
        return fields;
    }

    /** The values of a row, in order. */
    public List<Field> slots() {
        return slots;
    }

    public List<DerivedInput> inputs() {
        return inputs;
    }

    /** Whether an event's fields are the row as they stand. */
    public boolean isDirect() {
        return inputs.isEmpty() && fields.size() == slots.size();
    }

    public boolean readsTime() {
        return readsTime;
    }

    /** Roughly the steps of work for one row. */
    public long work() {
        return inputs.stream()
                .mapToLong(input -> input.memory() + 20L * input.steps().size())
                .sum();
    }
}
