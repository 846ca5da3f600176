package dev.trellis.internal.bayes;

import dev.trellis.classifier.Design;
import dev.trellis.internal.Limits;
import dev.trellis.internal.Work;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Adds up the {@link Work} of classifying and learning some examples in turn, without doing it. Each example is costed
 * with the classes and symbols that those before it would have added.
 */
public final class Workload {
    /** The steps for one class and one number or word. */
    private static final double VALUE = 4;

    /** The steps for one class and one symbol, given its parent's. */
    private static final double CONDITIONAL = 20;

    /** The steps to visit one table of pairs, or one cost. */
    private static final double LOOKUP = 8;

    /** The steps to add a row to a table of pairs, and to store and share it. */
    private static final double NEW_PAIR = 1000;

    private final Design design;
    private final ClassifierStatistics knowledge;
    private final Set<String> newClasses = new HashSet<>();

    /** By field, for the semi-naive methods. */
    private final List<Set<String>> newSymbols = new ArrayList<>();

    private long newCharacters;
    private int lessons;
    private double steps;

    public Workload(Design design, ClassifierStatistics knowledge) {
        this.design = design;
        this.knowledge = knowledge;
        for (int field = 0; knowledge.pairs != null && field < knowledge.pairs.singles.length; field++) {
            newSymbols.add(new HashSet<>());
        }
    }

    /** The steps of a row with one known value in each field, once there are as many classes as there may be. */
    public static double ofUsualRow(Design design) {
        int fields = design.fields().size();
        double scoring = design.countsPairs() ? CONDITIONAL * fields * trees(design, fields) : VALUE * fields;
        return ofRow(design, Limits.CLASSES, scoring, fields)
                + Work.toPublish(Limits.CLASSES, 0)
                + (design.countsPairs() ? NEW_PAIR * fields * (fields - 1) / 2 : 0);
    }

    private static int trees(Design design, int fields) {
        return design.method() == Design.Structure.AODE ? fields : 1;
    }

    /** An explanation scores the event once more for each field that it has. */
    private static double ofRow(Design design, int classes, double scoring, int present) {
        double deciding = design.costs().isEmpty() ? 0 : LOOKUP * classes;
        return classes * (scoring * (design.explain() ? 1 + present : 1) + deciding);
    }

    /** Counts one example, and its label if it will be learned. */
    public void add(Example example, @Nullable String label) {
        int classes = knowledge.classes.size() + newClasses.size();
        int present = 0;
        for (int field = 0; design.explain() && field < example.numbers().length; field++) {
            present += example.has(field) ? 1 : 0;
        }
        Pairs pairs = knowledge.pairs;
        double scoring = pairs == null ? naive(example) : withParents(pairs, example);
        steps += ofRow(design, classes, scoring, present)
                + Work.toPublish(classes, knowledge.classes.characters() + newCharacters);
        if (pairs != null && (label != null || design.method() == Design.Structure.TAN)) {
            steps += LOOKUP * pairs.tables().size() * (label == null ? 1 : 4);
        }
        if (label != null) {
            learn(example, label, classes);
        }
    }

    /** The steps to score one class. */
    private static double naive(Example example) {
        int values = example.numbers().length;
        for (List<String> symbols : example.symbols()) {
            values += Math.max(0, symbols.size() - 1);
        }
        return VALUE * values;
    }

    /** The steps to score one class. A parent that is missing or unknown is summed out over all its symbols. */
    private double withParents(Pairs pairs, Example example) {
        int fields = pairs.singles.length;
        int[] values = pairs.values(example);
        boolean tan = design.method() == Design.Structure.TAN;
        double summed = 0;
        for (int field = 0; field < fields; field++) {
            // An explanation leaves out each known field in one of its scorings.
            double share = !isKnown(example, values, field) ? 1 : design.explain() ? 1.0 / fields : 0;
            double own = share == 0 ? 0 : share * children(field, fields) * symbols(pairs, field);
            // Any field may be the parent of all others in a learned tree, but only one can be.
            summed = tan ? Math.max(summed, own) : summed + own;
        }
        boolean chains = tan || design.method() == Design.Structure.ODE;
        return CONDITIONAL * (fields * trees(design, fields) + summed)
                + (chains ? VALUE * missingPairs(pairs, values) : 0);
    }

    private boolean isKnown(Example example, int[] values, int field) {
        return values[field] >= 0
                || (example.has(field)
                        && newSymbols
                                .get(field)
                                .contains(example.symbols().get(field).get(0)));
    }

    /** The most pairs that are visited where a missing field's parent is missing too. */
    private static double missingPairs(Pairs pairs, int[] values) {
        double sum = 0;
        for (int field = 0; field < values.length; field++) {
            int most = 0;
            for (int parent = 0; values[field] < 0 && parent < values.length; parent++) {
                if (parent != field && values[parent] < 0) {
                    most = Math.max(most, pairs.of(field, parent).rows());
                }
            }
            sum += most;
        }
        return sum;
    }

    /** How many fields may have this one as their parent. */
    private int children(int field, int fields) {
        return switch (design.method()) {
            case AODE, TAN -> fields - 1;
            default -> Collections.frequency(design.parents().values(), knowledge.fields.get(field));
        };
    }

    private double symbols(Pairs pairs, int field) {
        return pairs.singles[field].rows() + newSymbols.get(field).size();
    }

    private void learn(Example example, String label, int classes) {
        lessons++;
        if (classes < Limits.CLASSES && knowledge.classes.find(label) < 0 && newClasses.add(label)) {
            newCharacters += label.length();
        }
        if (knowledge.pairs != null) {
            int[] values = knowledge.pairs.values(example);
            for (int field = 0; field < values.length; field++) {
                if (values[field] < 0) {
                    newSymbols.get(field).addAll(example.symbols().get(field));
                }
            }
        }
    }

    /** The steps of all the examples. */
    public double steps() {
        Pairs pairs = knowledge.pairs;
        double newPairs = 0;
        // One lesson cannot add enough pairs to matter, and counting them would slow every event.
        for (int right = 1; pairs != null && lessons > 1 && right < pairs.singles.length; right++) {
            for (int left = 0; left < right; left++) {
                double unseen = symbols(pairs, left) * symbols(pairs, right)
                        - pairs.of(left, right).rows();
                newPairs += Math.min(lessons, unseen);
            }
        }
        return steps + NEW_PAIR * newPairs;
    }
}
