package dev.trellis.internal.train;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.hmm.SequenceBuilder;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.Object2IntLinkedOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Events gathered for training, as one sequence for each key. It keeps numbers only.
 *
 * <p>Events pass the same first two stages as in decoding. Each is read by the same {@link RowReader} as it is added.
 * They are put in order of time by {@link #series}, all at once, so training needs no grace period. Inputs are derived after
 * that, by the same {@code RowDeriver}.
 */
public final class TrainingData {
    private final List<Field> fields;
    private final RowReader reader;
    private final @Nullable Symbols states;
    private final List<Object2IntLinkedOpenHashMap<String>> symbols = new ArrayList<>();
    private final Object2IntLinkedOpenHashMap<String> labels = new Object2IntLinkedOpenHashMap<>();
    private final Map<String, Sequence> open = new HashMap<>();
    private final List<Sequence> sequences = new ArrayList<>();

    /** The times reach as far as the last event that has one. */
    private record Sequence(String key, ObservationSequence events, LongArrayList times, BitSet timed) {}

    /**
     * One key's events, in order.
     *
     * @param times each event's time, or its record's timestamp, as far as the last that has either
     * @param timed which events have a time of their own
     */
    public record Series(String key, ObservationSequence events, long[] times, BitSet timed) {
        long time(int index) {
            return index < times.length ? times[index] : Event.NO_TIME;
        }

        /** The rows and gaps that a model makes of the events. */
        public ObservationSequence through(Hmm hmm) {
            return hmm.layout().isDirect() && !hmm.usesTime()
                    ? events
                    : through(new SequenceBuilder(hmm.layout(), hmm.dynamics()), events::row);
        }

        ObservationSequence through(SequenceBuilder builder, IntFunction<double[]> fields) {
            try {
                IntStream.range(0, events.length())
                        .forEach(index -> builder.add(
                                () -> fields.apply(index), time(index), timed.get(index), events.label(index)));
            } catch (BadEvent bad) {
                throw new UserError("the key " + Text.quote(key) + ", " + bad.getMessage(), bad);
            }
            return builder.sequence();
        }
    }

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
        return add(key, event, Event.NO_TIME);
    }

    /** As {@link #add(String, Event)}, with the timestamp of the event's record. */
    public boolean add(String key, Event event, long recordTimestamp) {
        Row row = reader.read(event.values());
        int label = event.label() == null ? ObservationSequence.UNLABELLED : label(event.label());
        numberSymbols(row);
        Sequence sequence = open.computeIfAbsent(key, unknown -> {
            sequences.add(new Sequence(key, new ObservationSequence(fields.size()), new LongArrayList(), new BitSet()));
            return sequences.get(sequences.size() - 1);
        });
        sequence.events.add(row.numbers(), label);
        if (event.timeOr(recordTimestamp) != Event.NO_TIME) {
            recordTime(sequence, event.timeOr(recordTimestamp));
            sequence.timed.set(sequence.events.length() - 1, event.timed());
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

    /** Sets the time of a sequence's last event. */
    private static void recordTime(Sequence sequence, long time) {
        LongArrayList times = sequence.times;
        while (times.size() < sequence.events.length() - 1) {
            times.add(Event.NO_TIME);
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

    public long events() {
        return sequences.stream()
                .mapToLong(sequence -> sequence.events.length())
                .sum();
    }

    public int keys() {
        return sequences.size();
    }

    public List<Series> series() {
        return sequences.stream().map(TrainingData::inOrder).toList();
    }

    /** An event without a time follows the one before it. */
    private static Series inOrder(Sequence sequence) {
        long[] times = sequence.times.toLongArray();
        long[] places = times.clone();
        Arrays.setAll(places, i -> places[i] == Event.NO_TIME && i > 0 ? places[i - 1] : places[i]);
        if (IntStream.range(1, places.length).allMatch(i -> places[i - 1] <= places[i])) {
            return new Series(sequence.key, sequence.events, times, sequence.timed);
        }
        int[] order = IntStream.range(0, sequence.events.length()).toArray();
        IntArrays.mergeSort(order, 0, places.length, (one, other) -> Long.compare(places[one], places[other]));
        ObservationSequence sorted = new ObservationSequence(sequence.events.width());
        BitSet timed = new BitSet();
        for (int index : order) {
            timed.set(sorted.length(), sequence.timed.get(index));
            sorted.add(sequence.events.row(index), sequence.events.label(index));
        }
        return new Series(
                sequence.key,
                sorted,
                Arrays.stream(order)
                        .limit(times.length)
                        .mapToLong(index -> times[index])
                        .toArray(),
                timed);
    }
}
