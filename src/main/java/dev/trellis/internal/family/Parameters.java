package dev.trellis.internal.family;

import dev.trellis.internal.format.Node;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A feature's entry in a model file, read as tables with a row for each state. */
public record Parameters(Node node, List<String> fields, int states) {
    /** The least scale or positive mean, whose square is the least variance. */
    static final double LEAST_SCALE = 1e-60;

    /** A table with a number for each field. */
    double[][] table(String key, double least, double most) {
        return node.get(key).rows(states, "state", row -> row.numbers(fields.size(), "field", least, most));
    }

    double @Nullable [][] optionalTable(String key, double least, double most) {
        return node.find(key).isPresent() ? table(key, least, most) : null;
    }

    /** A table whose rows are distributions over so many things. */
    double[][] distributions(String key, int count, String each) {
        return node.get(key).rows(states, "state", row -> row.distribution(count, each));
    }
}
