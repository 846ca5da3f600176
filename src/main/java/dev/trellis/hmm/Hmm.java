package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.feature.Feature;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.family.Evidence;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.linear.MatrixUtils;
import org.jspecify.annotations.Nullable;

/**
 * A hidden Markov model. It is immutable, and threads may share it. An event is a map from field to value, or a row of
 * numbers in the order of {@link #fieldNames}, where a symbol is its index and NaN is a missing value.
 *
 * <pre>{@code
 * Hmm hmm = Hmm.of(List.of("shut", "open"), new double[] {0.9, 0.1}, new double[][] {{0.95, 0.05}, {0.2, 0.8}}, List.of(light));
 * int[] path = hmm.viterbi(List.of(Map.of("light", 4), Map.of("light", 55)));
 * }</pre>
 */
public final class Hmm {
    /** The keys of a model file that describe the model itself. */
    @Internal
    public static final List<String> KEYS = List.of("states", "start", "transitions", "features", "outliers");

    private static final double MOST_OUTLIERS = 0.5;

    private final List<String> states;
    private final List<Feature> features;
    private final double outliers;

    final double[] start;
    final double[] logStart;
    final double[][] matrix;
    final Transitions transitions;
    final RowReader reader;

    /** The features' evidence, and where each one's values begin in a row. */
    final Evidence[] parts;

    final int[] offsets;

    /** Every symbol's emission, where a single categorical field is all there is to observe. */
    final Emission @Nullable [] bySymbol;

    /** Takes distributions that are already valid, and keeps their arrays. */
    @Internal
    public Hmm(List<String> states, double[] start, double[][] transitions, List<Feature> features, double outliers) {
        this.states = List.copyOf(states);
        this.start = start;
        this.matrix = transitions;
        this.features = List.copyOf(features);
        this.outliers = outliers;
        this.transitions = Transitions.of(transitions);
        logStart = Arrays.stream(start).map(Math::log).toArray();
        reader = new RowReader(features.stream()
                .flatMap(feature -> feature.density().fields().stream())
                .toList());
        parts = features.stream()
                .map(feature -> new Evidence(feature.density(), feature.weight(), outliers))
                .toArray(Evidence[]::new);
        offsets = new int[parts.length];
        for (int i = 1; i < parts.length; i++) {
            offsets[i] = offsets[i - 1] + parts[i - 1].density().fields().size();
        }
        bySymbol = parts.length == 1 && fields().get(0).kind() == Field.Kind.SYMBOL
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
        return read(Node.of(document(states, start, transitions, features), "the model"));
    }

    /** The same model, in which this share of readings may be wild. One such reading then moves no state. */
    public Hmm withOutliers(double share) {
        return new Hmm(
                states,
                start,
                matrix,
                features,
                outliers(Node.of(new Document().with("outliers", share), "the model")));
    }

    /** The same model with other features, which must have as many states. */
    @Internal
    public Hmm with(List<Feature> others) {
        return new Hmm(states, start, matrix, others, outliers);
    }

    @Internal
    public static Hmm read(Node root) {
        List<String> states = root.get("states").names(Limits.STATES);
        int size = states.size();
        return new Hmm(
                states,
                root.get("start").distribution(size, "state"),
                root.get("transitions").rows(size, "state", row -> row.distribution(size, "state")),
                Feature.readAll(root.get("features"), size),
                outliers(root));
    }

    private static double outliers(Node root) {
        return root.find("outliers").map(node -> node.number(0, MOST_OUTLIERS)).orElse(0.0);
    }

    @Internal
    public Document document() {
        return document(states, start, matrix, features).unless(0.0, "outliers", outliers);
    }

    private static Document document(
            List<String> states, double[] start, double[][] transitions, List<Feature> features) {
        return new Document()
                .with("states", states)
                .with("start", start)
                .with("transitions", transitions)
                .with("features", features.stream().map(Feature::document).toList());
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

    /** A copy of the transition matrix, with a row for each state that a sequence moves from. */
    public double[][] transitions() {
        return Arrays.stream(matrix).map(double[]::clone).toArray(double[][]::new);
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
        long moves = Stream.concat(Stream.of(start), Arrays.stream(matrix))
                .mapToLong(row -> Arrays.stream(row).filter(p -> p > 0).count() - 1)
                .sum();
        return moves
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
        return ObservationSequence.of(row.length, events, event -> {
            reader.read(event, row);
            return row;
        });
    }

    /** As {@link #sequence(List)}, for rows of numbers. */
    public ObservationSequence sequence(double[][] rows) {
        return ObservationSequence.of(fields().size(), Arrays.asList(rows), row -> {
            reader.check(row);
            return row;
        });
    }

    /** The natural logarithm of a sequence's probability; minus infinity if it is impossible. */
    public double logLikelihood(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return Batch.logLikelihood(this, sequence(events));
    }

    /** As {@link #logLikelihood(List)}, for rows of numbers. */
    public double logLikelihood(double[][] rows) {
        return Batch.logLikelihood(this, sequence(rows));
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
    public int[] viterbi(double[][] rows) {
        return Batch.viterbi(this, sequence(rows));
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
    public double[][] smooth(double[][] rows) {
        return Batch.smooth(this, sequence(rows));
    }

    /** The model that Baum-Welch reaches from this one on a sequence, by plain maximum likelihood. Zeros stay zero. */
    public Hmm fit(List<? extends Map<String, ? extends @Nullable Object>> events) {
        return fit(sequence(events));
    }

    /** As {@link #fit(List)}, for rows of numbers. */
    public Hmm fit(double[][] rows) {
        return fit(sequence(rows));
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
        Supplier<Stream<double[]>> rows = () -> events.stream().flatMap(this::readable);
        return IntStream.range(0, parts.length)
                .mapToDouble(i -> parts[i].density().workOfMissing(events.size(), rows, offsets[i]))
                .sum();
    }

    private Stream<double[]> readable(Event event) {
        try {
            return Stream.of(read(event.values()).numbers());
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
