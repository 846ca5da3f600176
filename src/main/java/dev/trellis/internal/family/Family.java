package dev.trellis.internal.family;

import java.util.List;
import java.util.function.Function;

/**
 * A kind of distribution.
 *
 * @param name its type in a model file
 * @param keys the names of its parameters there
 */
public record Family(
        String name, List<String> keys, Function<Parameters, Density> reader, Function<Sample, List<Density>> guesser) {
    /** First guesses with one state, one for each variant worth trying. There is none if the family cannot hold the values. */
    public List<Density> guesses(Sample sample) {
        return guesser.apply(sample);
    }
}
