package dev.trellis.classifier;

import dev.trellis.internal.Internal;
import dev.trellis.internal.field.Field;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All of a classifier but what it has learned. A categorical input has one field.
 *
 * @param parents for ODE and SPODE, each field's parent, where it has one
 * @param costs by true class and then by chosen class; an entry that is not given is 0 if they agree and 1 if not
 * @param maxSymbols the most symbols or words that one input learns
 */
public record Design(
        List<Input> inputs,
        Structure method,
        Map<String, String> parents,
        double smoothing,
        Map<String, Map<String, Double>> costs,
        boolean explain,
        @Nullable Duration halfLife,
        int maxSymbols) {
    public static final int USUAL_MAX_SYMBOLS = 2_000_000;

    /** Which fields may depend on which, given the class. */
    public enum Structure {
        NAIVE,
        ODE,
        SPODE,
        AODE,
        TAN
    }

    /** Naive Bayes with Laplace smoothing. */
    public static Design naive(Input... inputs) {
        return new Design(List.of(inputs), Structure.NAIVE, Map.of(), 1, Map.of(), false, null, USUAL_MAX_SYMBOLS);
    }

    @Internal
    public List<Field> fields() {
        return inputs.stream()
                .flatMap(input -> Field.all(input.fields(), input.type().kind).stream())
                .toList();
    }

    /** Every semi-naive method counts every pair of fields, so that a model can change from one to another. */
    public boolean countsPairs() {
        return method != Structure.NAIVE;
    }
}
