package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.feature.Categorical;
import dev.trellis.feature.Feature;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.field.RowReader;
import dev.trellis.internal.math.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.linear.MatrixUtils;
import org.jspecify.annotations.Nullable;

/** A hidden Markov model. It is immutable, and threads may share it. */
public final class Hmm {
    private final List<String> states;
    private final double[] start;
    private final double[][] matrix;
    private final List<Feature> features;
    private final RowReader reader;

    final Transitions transitions;
    final double[] logStart;

    /** The features and where each one's values begin in a row. */
    final Feature[] parts;

    final int[] offsets;

    /** Every symbol's emission, where a single categorical field is all there is to observe. */
    final Emission @Nullable [] bySymbol;

    /** Takes distributions that are already valid; {@code ModelFiles} is what checks a user's. Rows are "from". */
    public Hmm(List<String> states, double[] start, double[][] transitions, List<Feature> features) {
        this.states = List.copyOf(states);
        this.start = start;
        this.matrix = transitions;
        this.features = List.copyOf(features);
        this.transitions = Transitions.of(transitions);
        logStart = Arrays.stream(start).map(Math::log).toArray();
        reader = new RowReader(
                features.stream().flatMap(feature -> feature.fields().stream()).toList());
        parts = features.toArray(Feature[]::new);
        offsets = new int[parts.length];
        for (int i = 1; i < parts.length; i++) {
            offsets[i] = offsets[i - 1] + parts[i - 1].fields().size();
        }
        bySymbol = parts.length == 1 && parts[0] instanceof Categorical only
                ? Emission.ofEverySymbol(only, states.size())
                : null;
    }

    /** A model with these states that observes nothing and never moves. It can read and finish a stored sequence. */
    public static Hmm ofStates(List<String> states) {
        double[][] identity =
                MatrixUtils.createRealIdentityMatrix(states.size()).getData();
        return new Hmm(states, identity[0], identity, List.of());
    }

    public List<String> states() {
        return states;
    }

    public int size() {
        return start.length;
    }

    public double[] start() {
        return start;
    }

    public double[][] transitions() {
        return matrix;
    }

    public List<Feature> features() {
        return features;
    }

    public List<Field> fields() {
        return reader.fields();
    }

    /** Checks an event's values and puts them in the order of {@link #fields}. */
    public Row read(Values values) {
        return reader.read(values);
    }

    /** The steps of work that values missing from some events add. Events that cannot be read add none. */
    public double workOfMissing(List<Event> events) {
        Supplier<Stream<double[]>> rows = () -> events.stream().flatMap(this::readable);
        return IntStream.range(0, parts.length)
                .mapToDouble(i -> parts[i].workOfMissing(events.size(), rows, offsets[i]))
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
    public int footprint() {
        long perState = 5L * size() + 20;
        for (Feature part : parts) {
            perState += 5L * part.parameters();
        }
        return (int) Math.min(1 << 30, 4000 + Double.BYTES * perState * Kernels.padded(size()));
    }

    /** A decoder for one new sequence. */
    public Decoder decoder() {
        return new Decoder(new Workspace(this));
    }

    /** The number of free parameters. Zeros in the start and the transitions are structure, and do not count. */
    public long parameters() {
        long moves = Stream.concat(Stream.of(start), Arrays.stream(matrix))
                .mapToLong(row -> Arrays.stream(row).filter(p -> p > 0).count() - 1)
                .sum();
        return moves
                + (long) size()
                        * features.stream().mapToInt(Feature::parameters).sum();
    }
}
