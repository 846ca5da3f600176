package dev.trellis.internal.input;

import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One step of a derived input. Computing a value changes nothing, and remembering it is a second call, so that an event
 * which is rejected in between leaves no trace. A step's memory begins at {@code memory[at]}, and is all zeros at first.
 *
 * @param window the events of a mean or a baseline
 * @param edges the edges of the bins, ascending
 */
public record InputStep(Kind kind, int window, double[] edges) {
    static final int LONGEST_MEAN = 1000;
    private static final int MOST_EDGES = 1000;

    // The cells of a step's memory: how many values it has had, and then the last value or the sum, and more.
    private static final int COUNT = 0;
    private static final int VALUE = 1;
    private static final int TIME = 2;

    /** The steps, as a file names them. */
    public enum Kind {
        LOG,
        PREVIOUS,
        DIFFERENCE,
        INCREASE,
        RATE,
        MEAN,
        BASELINE,
        HOLD,
        BINS,
        HOUR,
        WEEKDAY;

        String word() {
            return Text.fold(name());
        }
    }

    static InputStep read(Node node) {
        if (!node.isMap()) {
            Kind kind = kind(node.oneOf(Stream.of(Kind.values()).map(Kind::word).toArray(String[]::new)));
            if (kind == Kind.MEAN || kind == Kind.BASELINE || kind == Kind.BINS) {
                throw node.fault(
                        "needs a value, as in {mean: 10}, {baseline: 50} or {bins: [10, 100]}; in a flag, as in mean=10");
            }
            return new InputStep(kind, 0, new double[0]);
        }
        if (node.only("mean", "baseline", "bins").entries().size() != 1) {
            throw node.fault("give each step an entry of its own");
        }
        String word = node.entries().keySet().iterator().next();
        return word.equals("bins")
                ? new InputStep(Kind.BINS, 0, edges(node.get(word)))
                : new InputStep(
                        kind(word),
                        (int) node.get(word).whole(1, word.equals("mean") ? LONGEST_MEAN : 1_000_000_000),
                        new double[0]);
    }

    private static Kind kind(String word) {
        return Kind.valueOf(word.toUpperCase(Locale.ROOT));
    }

    private static double[] edges(Node node) {
        double[] edges = node.numbers(node.items().size(), "edge", -Limits.NUMBER, Limits.NUMBER);
        if (edges.length == 0
                || edges.length > MOST_EDGES
                || IntStream.range(1, edges.length).anyMatch(i -> edges[i] <= edges[i - 1])) {
            throw node.fault("needs 1 to " + MOST_EDGES + " edges, each above the one before");
        }
        return edges;
    }

    Object document() {
        return kind == Kind.BINS
                ? new Document().with(kind.word(), edges)
                : window > 0 ? new Document().with(kind.word(), window) : kind.word();
    }

    /** How many numbers it remembers. */
    int memory() {
        return switch (kind) {
            case LOG, BINS, HOUR, WEEKDAY -> 0;
            case PREVIOUS, DIFFERENCE, INCREASE, HOLD, BASELINE -> 2;
            case RATE -> 3;
            case MEAN -> 1 + window;
        };
    }

    boolean readsClock() {
        return kind == Kind.HOUR || kind == Kind.WEEKDAY;
    }

    /** Whether it only passes values on, so that they may be symbols. */
    boolean keepsValues() {
        return kind == Kind.PREVIOUS || kind == Kind.HOLD;
    }

    /** The step's value; NaN stands for a missing one, and so does a time that is not known. */
    double apply(double x, double time, ZoneId zone, double[] memory, int at) {
        if (Double.isNaN(x)) {
            return kind == Kind.HOLD ? previous(memory, at) : x;
        }
        return switch (kind) {
            case LOG -> x > 0 ? Math.log(x) : Double.NaN;
            case PREVIOUS -> previous(memory, at);
            case DIFFERENCE -> x - previous(memory, at);
            case INCREASE -> increase(x, memory, at);
            case RATE -> time > memory[at + TIME] ? increase(x, memory, at) / seconds(time, memory, at) : Double.NaN;
            case MEAN -> (x + sumOfOthers(memory, at)) / length(memory, at);
            case BASELINE ->
                x
                        - (memory[at + COUNT] < window
                                ? (memory[at + VALUE] + x) / length(memory, at)
                                : memory[at + VALUE] / window);
            case HOLD -> x;
            case BINS -> Math.abs(Arrays.binarySearch(edges, x + 0) + 1);
            case HOUR -> Instant.ofEpochMilli((long) x).atZone(zone).get(ChronoField.MILLI_OF_DAY) / 3_600_000.0;
            case WEEKDAY ->
                Instant.ofEpochMilli((long) x).atZone(zone).getDayOfWeek().getValue();
        };
    }

    private static double previous(double[] memory, int at) {
        return memory[at + COUNT] > 0 ? memory[at + VALUE] : Double.NaN;
    }

    private static double increase(double x, double[] memory, int at) {
        return x < previous(memory, at) ? x : x - previous(memory, at);
    }

    private static double seconds(double time, double[] memory, int at) {
        return (time - memory[at + TIME]) / 1000;
    }

    /** How many values the window holds with the present one. */
    private double length(double[] memory, int at) {
        return Math.min(memory[at + COUNT] + 1, window);
    }

    /** Summed anew each time, because a running sum would keep the rounding of a wild value for ever. */
    private double sumOfOthers(double[] memory, int at) {
        int replaced = (int) (memory[at + COUNT] % window);
        double sum = 0;
        for (int i = 0; i < window; i++) {
            sum += i == replaced ? 0 : memory[at + VALUE + i];
        }
        return sum;
    }

    /** Takes note of a value that the step was given. */
    void remember(double x, double time, double[] memory, int at) {
        if (Double.isNaN(x) || memory() == 0) {
            return;
        }
        if (kind == Kind.MEAN) {
            memory[at + VALUE + (int) (memory[at + COUNT] % window)] = x;
        } else if (kind == Kind.BASELINE) {
            memory[at + VALUE] += memory[at + COUNT] < window ? x : 0;
        } else {
            memory[at + VALUE] = x;
        }
        if (kind == Kind.RATE) {
            memory[at + TIME] = time;
        }
        memory[at + COUNT]++;
    }

    /** For simulation: a value for which the step gives this result, or NaN if the result does not depend on it. */
    double invert(double result, double time, double[] memory, int at) {
        boolean first = memory() > 0 && memory[at + COUNT] == 0;
        return switch (kind) {
            case LOG -> Math.exp(result);
            case DIFFERENCE -> first ? 0 : memory[at + VALUE] + result;
            case INCREASE -> first ? 0 : memory[at + VALUE] + Math.max(result, 0);
            case RATE -> first ? 0 : memory[at + VALUE] + Math.max(result, 0) * seconds(time, memory, at);
            case MEAN -> result * length(memory, at) - sumOfOthers(memory, at);
            case BASELINE ->
                first
                        ? 0
                        : memory[at + COUNT] < window
                                ? (result * length(memory, at) + memory[at + VALUE]) / memory[at + COUNT]
                                : result + memory[at + VALUE] / window;
            case HOLD -> result;
            case BINS ->
                result < 1
                        ? edges[0] - Math.max(Math.abs(edges[0]) / 2, Math.ulp(edges[0]))
                        : edges[(int) Math.min(result, edges.length) - 1];
            case PREVIOUS, HOUR, WEEKDAY -> Double.NaN;
        };
    }
}
