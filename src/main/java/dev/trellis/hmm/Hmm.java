package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.feature.Feature;
import dev.trellis.internal.Internal;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.hmm.FirstPassage;
import dev.trellis.internal.hmm.SequenceBuilder;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.input.DerivedInput;
import dev.trellis.internal.input.RowDeriver;
import dev.trellis.internal.input.RowLayout;
import dev.trellis.internal.input.SequenceMemory;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Matrices;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.linear.MatrixUtils;
import org.jspecify.annotations.Nullable;

/**
 * A hidden Markov model. It is immutable, and threads may share it. An event is a map from field to value, or a row of
 * numbers in the order of {@link #fieldNames}, where a symbol is its index and NaN is a missing value. If the model uses time, a map gives
 * it under {@code time}, as an {@link Instant} or in epoch milliseconds.
 *
 * <pre>{@code
 * Hmm hmm = Hmm.of(List.of("shut", "open"), new double[] {0.9, 0.1}, new double[][] {{0.95, 0.05}, {0.2, 0.8}}, List.of(light));
 * int[] path = hmm.viterbi(List.of(Map.of("light", 4), Map.of("light", 55)));
 * }</pre>
 */
public final class Hmm {
    /** The keys of a model file that describe the model itself. */
    @Internal
    public static final List<String> KEYS = Stream.of(
                    List.of("states", "start"), Dynamics.KEYS, List.of("features", "outliers", "inputs", "outlook"))
            .flatMap(List::stream)
            .toList();

    private final List<String> states;
    private final List<Feature> features;
    private final double outliers;

    final double[] start;
    final double[] logStart;
    final Dynamics dynamics;
    final Transitions transitions;
    final RowLayout layout;
    final @Nullable FirstPassage outlook;

    /** Whether an event's fields are its row. */
    final boolean direct;

    /** Whether, besides, every step has the same transitions. */
    final boolean simple;

    final RowReader reader;

    /** The features' evidence, and where each one's values begin in a row. */
    final Evidence[] parts;

    final int[] offsets;

    /** Every symbol's emission, where a single categorical field is all there is to observe. */
    final Emission @Nullable [] bySymbol;

    /** Takes distributions that are already valid, and keeps their arrays. */
    @Internal
    public Hmm(List<String> states, double[] start, double[][] transitions, List<Feature> features, double outliers) {
        this(states, start, Dynamics.of(transitions), features, outliers, List.of(), null);
    }

    Hmm(
            List<String> states,
            double[] start,
            Dynamics dynamics,
            List<Feature> features,
            double outliers,
            List<DerivedInput> inputs,
            FirstPassage.@Nullable Horizon horizon) {
        this.states = List.copyOf(states);
        this.start = start;
        this.dynamics = dynamics;
        this.features = List.copyOf(features);
        this.outliers = outliers;
        transitions = dynamics.usual();
        logStart = Arrays.stream(start).map(Math::log).toArray();
        parts = features.stream()
                .map(feature -> new Evidence(feature.density(), feature.weight(), outliers))
                .toArray(Evidence[]::new);
        offsets = new int[parts.length];
        List<Field> slots = new ArrayList<>();
        for (int i = 0; i < parts.length; i++) {
            offsets[i] = slots.size();
            slots.addAll(parts[i].density().fields());
            slots.addAll(parts[i].density().given());
        }
        Optional.ofNullable(dynamics.selector()).ifPresent(slots::add);
        layout = new RowLayout(slots, inputs);
        reader = new RowReader(layout.fields(), dynamics.selector());
        direct = layout.isDirect();
        simple = direct && dynamics.isFixed();
        outlook = horizon == null ? null : new FirstPassage(horizon, states, dynamics);
        bySymbol = parts.length == 1 && slots.get(0).kind() == Field.Kind.SYMBOL
                ? Emission.ofEverySymbol(parts[0], states.size())
                : null;
    }

    /**
     * A model with copies of these arrays.
     *
     * @param transitions a row for each state that a sequence moves from
     * @throws UserError if a model file with the same values would be refused
     */
    public static Hmm of(List<String> states, double[] start, double[][] transitions, List<Feature> features) {
        return read(Node.of(
                HmmFormat.document(states, start, new Document().with("transitions", transitions), features),
                "the model"));
    }

    /** The same model, in which this share of readings may be wild. One such reading then moves no state. */
    public Hmm withOutliers(double share) {
        return new Hmm(
                states,
                start,
                dynamics,
                features,
                HmmFormat.outliers(Node.of(new Document().with("outliers", share), "the model")),
                layout.inputs(),
                horizon());
    }

    /**
     * The same model with other values for some keys of its file, such as {@code step}, {@code inputs} or {@code outlook}.
     * Values are numbers, texts, arrays, lists and maps; null removes a key.
     *
     * @throws UserError if such a file would be refused
     */
    public Hmm with(Map<String, ? extends @Nullable Object> keys) {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>(document().entries());
        entries.putAll(keys);
        Document document = new Document();
        entries.forEach(document::with);
        return read(Node.of(document, "the model").only(KEYS.toArray(String[]::new)));
    }

    private FirstPassage.@Nullable Horizon horizon() {
        return outlook == null ? null : outlook.horizon();
    }

    /** The same model with other parameters, for as many states. */
    @Internal
    public Hmm with(double[] otherStart, Dynamics moves, List<Feature> others) {
        return new Hmm(states, otherStart, moves, others, outliers, layout.inputs(), horizon());
    }

    /** The same model, in which the fields that these inputs name are derived. */
    @Internal
    public Hmm withInputs(List<DerivedInput> inputs) {
        return new Hmm(states, start, dynamics, features, outliers, inputs, horizon());
    }

    /** The same model with other features, which must have as many states. */
    @Internal
    public Hmm with(List<Feature> others) {
        return with(start, dynamics, others);
    }

    @Internal
    public static Hmm read(Node root) {
        return HmmFormat.read(root);
    }

    @Internal
    public Document document() {
        return HmmFormat.document(states, start, dynamics.document(), features)
                .unless(0.0, "outliers", outliers)
                .with("inputs", layout.inputs().isEmpty() ? null : DerivedInput.document(layout.inputs()))
                .with("outlook", outlook == null ? null : outlook.horizon().document());
    }

    /** A model with these states that observes nothing and never moves. It can read and finish a stored sequence. */
    @Internal
    public static Hmm ofStates(List<String> states) {
        double[][] identity =
                MatrixUtils.createRealIdentityMatrix(states.size()).getData();
        return new Hmm(states, identity[0], identity, List.of(), 0);
    }

    /** The names of the states. Results refer to a state by its index here. */
    public List<String> states() {
        return states;
    }

    /** The number of states. */
    public int size() {
        return start.length;
    }

    /** A copy of each state's probability at the first event. */
    public double[] start() {
        return start.clone();
    }

    /** A copy of the transition matrix, with a row for each state that a sequence moves from. With rates, it is that over their unit of time. */
    public double[][] transitions() {
        return Matrices.unpadded(transitions.matrix());
    }

    public List<Feature> features() {
        return features;
    }

    /** The share of readings that may be wild. */
    public double outliers() {
        return outliers;
    }

    /** Whether it reads any number, which is what {@link #outliers} guards. */
    public boolean canHaveOutliers() {
        return features.stream().anyMatch(feature -> feature.density().summary() != null);
    }

    /** The fields that it reads, in the order of a row. */
    public List<String> fieldNames() {
        return Field.names(fields());
    }

    /** The number of free parameters. Zeros in the start and the transitions are structure, and do not count. */
    public long parameters() {
        return Arrays.stream(start).filter(p -> p > 0).count()
                - 1
                + dynamics.freeParameters()
                + (long) size()
                        * Arrays.stream(parts)
                                .mapToInt(part -> part.density().freeParameters())
                                .sum();
    }

    /** A filter for one new sequence. */
    public Filter filter() {
        return new Filter(new Workspace(this));
    }

    /** A decoder for one new sequence. */
    public Decoder decoder() {
        return new Decoder(new Workspace(this));
    }

    /**
     * Checks a sequence's events.
     *
     * @throws BadEvent if one does not suit the model; the message has its index
     */
    public ObservationSequence sequence(List<? extends Map<String, ? extends @Nullable Object>> events) {
        double[] row = new double[fields().size()];
        SequenceBuilder builder = new SequenceBuilder(layout, dynamics);
        events.forEach(event -> builder.add(
                () -> {
                    reader.read(event, row);
                    return row;
                },
                timeOf(event),
                true,
                ObservationSequence.UNLABELLED));
        return builder.sequence();
    }

    /** As {@link #sequence(List)}, for rows of numbers. Their times are in epoch milliseconds: one for each row, or none at all. */
    public ObservationSequence sequence(double[][] rows, long... times) {
        if (times.length != 0 && times.length != rows.length) {
            throw new UserError("there are " + rows.length + " rows, but " + times.length + " times");
        }
        SequenceBuilder builder = new SequenceBuilder(layout, dynamics);
        for (int index = 0; index < rows.length; index++) {
            double[] row = rows[index];
            builder.add(
                    () -> {
                        reader.check(row);
                        return row;
                    },
                    times.length == 0 ? Event.NO_TIME : times[index],
                    true,
                    ObservationSequence.UNLABELLED);
        }
        return builder.sequence();
    }

    /** Whether a belief has an {@link Filter#outlook}. */
    public boolean hasOutlook() {
        return outlook != null;
    }

    /** Whether gaps or inputs depend on the events' times. */
    public boolean usesTime() {
        return dynamics.unit() > 0 || layout.readsTime();
    }

    /** The time in a map, if the model has a use for it. */
    long timeOf(Map<String, ? extends @Nullable Object> event) {
        return simple || !usesTime() ? Event.NO_TIME : Event.timeOf(event);
    }

    /** The natural logarithm of a sequence's probability; minus infinity if it is impossible. */
    public double logLikelihood(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return Batch.logLikelihood(this, sequence(events));
    }

    /** As {@link #logLikelihood(List)}, for rows of numbers, with their times if the model uses any. */
    public double logLikelihood(double[][] rows, long... times) {
        return Batch.logLikelihood(this, sequence(rows, times));
    }

    /**
     * The most probable path: a state's index for each event.
     *
     * @throws BadEvent if the sequence is impossible
     */
    public int[] viterbi(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return Batch.viterbi(this, sequence(events));
    }

    /** As {@link #viterbi(List)}, for rows of numbers. */
    public int[] viterbi(double[][] rows, long... times) {
        return Batch.viterbi(this, sequence(rows, times));
    }

    /**
     * Each state's probability at each event, given the whole sequence, as [event][state].
     *
     * @throws BadEvent if the sequence is impossible
     */
    public double[][] smooth(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return Batch.smooth(this, sequence(events));
    }

    /** As {@link #smooth(List)}, for rows of numbers. */
    public double[][] smooth(double[][] rows, long... times) {
        return Batch.smooth(this, sequence(rows, times));
    }

    /** The model that Baum-Welch reaches from this one on a sequence, by plain maximum likelihood. Zeros stay zero. */
    public Hmm fit(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return fit(sequence(events));
    }

    /** As {@link #fit(List)}, for rows of numbers. */
    public Hmm fit(double[][] rows, long... times) {
        return fit(sequence(rows, times));
    }

    /** As {@link #fit(List)}, for several sequences. */
    public Hmm fit(ObservationSequence... sequences) {
        BaumWelch baumWelch = new BaumWelch(List.of(sequences), ForkJoinPool.commonPool());
        return baumWelch.fit(this, BaumWelch.Stop.usual(baumWelch.events())).hmm();
    }

    @Internal
    public List<Field> fields() {
        return reader.fields();
    }

    /** Checks an event's values and puts them in the order of {@link #fields}. */
    @Internal
    public Row read(Values values) {
        return reader.read(values);
    }

    @Internal
    public Dynamics dynamics() {
        return dynamics;
    }

    @Internal
    public RowLayout layout() {
        return layout;
    }

    /** How many values a row has once its inputs are derived. */
    @Internal
    public int rowWidth() {
        return layout.slots().size();
    }

    /** The transitions of an ordinary step. */
    @Internal
    public Transitions moves() {
        return transitions;
    }

    @Internal
    public List<Evidence> evidence() {
        return List.of(parts);
    }

    /** Where a feature's values begin in a row. */
    @Internal
    public int offset(int feature) {
        return offsets[feature];
    }

    /** The steps of work that values missing from some events add. Events that cannot be read add none. */
    @Internal
    public double workOfMissing(List<Event> events) {
        Supplier<Stream<double[]>> rows = () -> {
            RowDeriver deriver = new RowDeriver(layout);
            SequenceMemory memory = new SequenceMemory();
            return events.stream().flatMap(event -> readable(event, deriver, memory));
        };
        return IntStream.range(0, parts.length)
                .mapToDouble(i -> parts[i].density().workOfMissing(events.size(), rows, offsets[i]))
                .sum();
    }

    private Stream<double[]> readable(Event event, RowDeriver deriver, SequenceMemory memory) {
        try {
            double[] row = deriver.derive(read(event.values()).numbers(), 0, event.time(), memory)
                    .clone();
            deriver.remember(memory);
            return Stream.of(row);
        } catch (BadEvent bad) {
            return Stream.empty();
        }
    }

    /** Roughly the bytes of heap that it and a workspace hold. */
    @Internal
    public int footprint() {
        long perState = 5L * size() + 20;
        for (Evidence part : parts) {
            perState += 5L * part.density().freeParameters() + part.scratchRows();
        }
        return (int) Math.min(1 << 30, 4000 + Double.BYTES * perState * Kernels.padded(size()));
    }
}
