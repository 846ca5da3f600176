package dev.trellis.internal.family;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.statistics.Statistics;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One family's distribution of some fields in each state, and how it is fitted to weighted events. */
public interface Density extends LogDensity {
    Family family();

    List<Field> fields();

    /** The fields that it is conditional on. In a row they follow its own. */
    default List<Field> given() {
        return List.of();
    }

    /** Its entries in a model file, after the type and the fields. Each table has a row for each state. */
    Document parameters();

    /** How many free parameters a state has. */
    int freeParameters();

    /**
     * The steps of work that values missing from some rows add to their densities.
     *
     * @param rows asked for only if that could matter
     */
    default double workOfMissing(int count, Supplier<Stream<double[]>> rows, int at) {
        return 0;
    }

    /** Empty statistics of this shape. */
    Statistics statistics();

    /** Counts an event towards each state by its weight there. */
    void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch);

    /** Counts some events that lie a stride apart, each by its row of weights. */
    default void countAll(
            double[] rows, int at, int stride, double[][] weights, int count, Statistics into, double[][] scratch) {
        for (int t = 0; t < count; t++) {
            count(rows, at + t * stride, weights[t], into, scratch);
        }
    }

    /** What one event from each state would add to the statistics, on average. It serves as a prior. */
    Statistics expected();

    /**
     * The M step. A state that the statistics say nothing about keeps its parameters.
     *
     * @param floors each field's least variance, from {@code at} on
     */
    Density fit(Statistics statistics, double[] floors, int at);

    /** Draws values from a state. */
    void sample(int state, RandomGenerator random, double[] row, int at);

    /** The mean and deviation of each field, or null if the fields are not measured on a scale. */
    default @Nullable Summary summary() {
        return null;
    }

    /** The density of wild readings, or null if no reading of these fields can be wild. */
    default @Nullable LogDensity wild() {
        Summary summary = summary();
        return summary == null ? null : new WildDensity(summary, false);
    }

    /** Whether this value has a probability, as opposed to a density that depends on the field's unit. */
    default boolean hasMassAt(double value) {
        return fields().get(0).kind() != Field.Kind.NUMBER;
    }

    /** Whether training may take this first guess for a field without being told to. */
    default boolean isPlausibleFor(Sample sample) {
        return true;
    }

    /** Both tables are [state][field]. */
    record Summary(double[][] means, double[][] deviations) {}
}
