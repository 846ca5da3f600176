package dev.trellis.internal.bayes;

import dev.trellis.classifier.Input;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** A categorical field, or the words of some text fields. */
final class SymbolLikelihood implements Likelihood {
    private final CountTable table;
    private final Input input;
    private final int at;

    SymbolLikelihood(Input input, int at) {
        this.input = input;
        this.at = at;
        table = new CountTable(input.title(), List.of());
    }

    @Override
    public CountTable table() {
        return table;
    }

    @Override
    public void learn(Example example, int label, double weight) {
        for (int field = at; field < at + input.fields().size(); field++) {
            for (String symbol : example.symbols().get(field)) {
                table.add(table.rowOf(symbol), label, weight);
            }
        }
    }

    @Override
    public void score(Example example, double smoothing, ClassScores scores) {
        for (int field = at; field < at + input.fields().size(); field++) {
            boolean known = false;
            for (String symbol : example.symbols().get(field)) {
                int row = table.find(symbol);
                known |= row >= 0;
                for (int label = 0; row >= 0 && label < scores.classes; label++) {
                    scores.multiply(label, table.probability(row, label, smoothing));
                }
            }
            if (!known && example.has(field)) {
                scores.ignore(input.fields().get(field - at));
            }
        }
    }

    /** The example without the new symbols that would take this input past a limit. */
    Example within(int limit, Example example) {
        int coming = 0;
        for (int field = at; field < at + input.fields().size(); field++) {
            coming += example.symbols().get(field).size();
        }
        if (table.rows() + coming <= limit) {
            return example;
        }
        Set<String> added = new HashSet<>();
        List<List<String>> kept = new ArrayList<>(example.symbols());
        for (int field = at; field < at + input.fields().size(); field++) {
            kept.set(
                    field,
                    kept.get(field).stream()
                            .filter(symbol -> table.find(symbol) >= 0
                                    || added.contains(symbol)
                                    || (table.rows() + added.size() < limit && added.add(symbol)))
                            .toList());
        }
        return new Example(example.numbers(), kept);
    }
}
