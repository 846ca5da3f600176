package dev.trellis.internal.train;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Events gathered for training, as one sequence for each key. It keeps numbers only.
 *
 * <p>Events pass the same first two stages as in decoding. Each is read by the same {@link RowReader} as it is added.
 * They are put in order of time by {@link #sequences}, all at once, so training needs no grace period.
 */
public final class TrainingData {
    private final List<Field> fields;
    private final RowReader reader;
    private final @Nullable Symbols states;
    private final List<Object2IntLinkedOpenHashMap<String>> symbols = new ArrayList<>();
    private final Object2IntLinkedOpenHashMap<String> labels = new Object2IntLinkedOpenHashMap<>();
    private final Map<String, Sequence> open = new HashMap<>();
    private final List<Sequence> sequences = new ArrayList<>();

    private record Sequence(String key, ObservationSequence events, LongArrayList times) {}

    /**
     * Holds no events yet.
     *
     * @param fields what to keep; a text field is kept as symbols, numbered as they appear
     * @param states the names that labels must have, or null if labels are to name the states
     */
    public TrainingData(List<Field> fields, @Nullable List<String> states) {
        this.fields = fields;
        this.states = states == null ? null : new Symbols(states);
        reader = new RowReader(fields);
        fields.forEach(field -> symbols.add(new Object2IntLinkedOpenHashMap<>()));
    }

    /**
     * Adds an event to its key's sequence, and returns whether it had a symbol that the model lacks.
     *
     * @throws BadEvent if it cannot be used
     */
    public boolean add(String key, Event event) {
        Row row = reader.read(event.values());
        int label = event.label() == null ? ObservationSequence.UNLABELLED : label(event.label());
        numberSymbols(row);
        Sequence sequence = open.computeIfAbsent(key, unknown -> {
            sequences.add(new Sequence(key, new ObservationSequence(fields.size()), new LongArrayList()));
            return sequences.get(sequences.size() - 1);
        });
        sequence.events.add(row.numbers(), label);
        if (event.timed()) {
            recordTime(sequence, event.time());
        }
        return !row.ignored().isEmpty();
    }

    /** Replaces each text of a row by its symbol's number. */
    private void numberSymbols(Row row) {
        for (int field = 0; field < row.texts().length; field++) {
            String text = row.texts()[field];
            row.numbers()[field] = text == null ? row.numbers()[field] : number(symbols.get(field), text);
        }
    }

    /** Sets the time of a sequence's last event. Earlier events without a time take that of the event before them. */
    private static void recordTime(Sequence sequence, long time) {
        LongArrayList times = sequence.times;
        while (times.size() < sequence.events.length() - 1) {
            times.add(times.isEmpty() ? Event.NO_TIME : times.topLong());
        }
        times.add(time);
    }

    private static int number(Object2IntLinkedOpenHashMap<String> names, String name) {
        return names.computeIfAbsent(name, unknown -> names.size());
    }

    private int label(String label) {
        if (states == null) {
            if (labels.size() == Limits.STATES && !labels.containsKey(label)) {
                throw new UserError("there are more than " + Limits.STATES + " different labels, the limit for states");
            }
            return number(labels, label);
        }
        int state = states.indexOf(label);
        if (state < 0) {
            throw new BadEvent(
                    Reason.BAD_VALUE,
                    "the label " + Text.quote(label) + " is none of the model's states (" + Text.list(states.names())
                            + ")");
        }
        return state;
    }

    /** The key's next event begins a new sequence. */
    public void end(String key) {
        open.remove(key);
    }

    public List<Field> fields() {
        return fields;
    }

    /** A text field's symbols, in order of number. */
    public List<String> symbols(int field) {
        return List.copyOf(symbols.get(field).keySet());
    }

    /** The labels, in order of number. */
    public List<String> labels() {
        return List.copyOf(labels.keySet());
    }

    public String key(int sequence) {
        return sequences.get(sequence).key;
    }

    public List<ObservationSequence> sequences() {
        return sequences.stream().map(TrainingData::inOrder).toList();
    }

    private static ObservationSequence inOrder(Sequence sequence) {
        LongArrayList times = sequence.times;
        if (IntStream.range(1, times.size()).allMatch(i -> times.getLong(i - 1) <= times.getLong(i))) {
            return sequence.events;
        }
        int[] order = IntStream.range(0, sequence.events.length()).toArray();
        IntArrays.mergeSort(
                order, 0, times.size(), (one, other) -> Long.compare(times.getLong(one), times.getLong(other)));
        ObservationSequence sorted = new ObservationSequence(sequence.events.width());
        Arrays.stream(order).forEach(index -> sorted.add(sequence.events.row(index), sequence.events.label(index)));
        return sorted;
    }
}
