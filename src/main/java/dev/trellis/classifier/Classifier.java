package dev.trellis.classifier;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.Internal;
import dev.trellis.internal.bayes.ClassScores;
import dev.trellis.internal.bayes.ClassifierStatistics;
import dev.trellis.internal.bayes.Example;
import dev.trellis.internal.bayes.ExampleReader;
import dev.trellis.internal.bayes.Likelihood;
import dev.trellis.internal.bayes.Pairs;
import dev.trellis.internal.bayes.TreeLikelihood;
import dev.trellis.internal.bayes.Workload;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A Bayes classifier that learns as it goes. One thread at a time may use it. */
public final class Classifier {
    private static final int EXPLAINED = 5;

    /** The most that one field is said to weigh. One that rules a class out would weigh infinitely much. */
    private static final double HEAVIEST = 1e300;

    private final Design design;
    private final ClassifierStatistics knowledge;
    private final ExampleReader reader;
    private final List<String> fields;

    // The classes in order of name, so that neither ties nor results depend on which was learned first.
    private int[] order = {};
    private List<String> names = List.of();

    /** Kept from one prediction to the next. */
    private ClassScores scores = new ClassScores(0);

    /** One that has learned nothing. */
    public Classifier(Design design) {
        this.design = design;
        knowledge = new ClassifierStatistics(design);
        reader = new ExampleReader(design);
        fields = knowledge.fields;
    }

    @Internal
    public ClassifierStatistics knowledge() {
        return knowledge;
    }

    /** An empty sum of work, which holds until something is learned. */
    @Internal
    public Workload workload() {
        return new Workload(design, knowledge);
    }

    public void learn(Map<String, ? extends @Nullable Object> values, String label) {
        learn(reader.read(Values.of(values)), label);
    }

    /** Learns an example of the present moment. */
    @Internal
    public void learn(Example example, String label) {
        knowledge.requireRoomFor(label);
        knowledge.learn(
                knowledge.admit(example),
                label,
                design.halfLife() == null ? Event.NO_TIME : System.currentTimeMillis());
    }

    public Prediction predict(Map<String, ? extends @Nullable Object> values) {
        return predict(reader.read(Values.of(values)));
    }

    @Internal
    public Prediction predict(Example example) {
        if (order.length != knowledge.classes.size()) {
            scores = new ClassScores(knowledge.classes.size());
            order = ClassifierStatistics.sorted(knowledge.classes.size(), knowledge.classes::name);
            names = Arrays.stream(order).mapToObj(knowledge.classes::name).toList();
        }
        scores.reset();
        score(example, scores);
        double[] probabilities = scores.probabilities(order);
        int chosen = decide(probabilities);
        return new Prediction(
                chosen < 0 ? null : names.get(chosen),
                new Distribution(names, probabilities),
                scores.ignored(),
                design.explain() && chosen >= 0 ? explain(example, order[chosen]) : null);
    }

    /** The logarithm of a class's joint probability with an event, up to the constants of densities. */
    public double logJoint(Map<String, ? extends @Nullable Object> values, String label) {
        int number = knowledge.classes.find(label);
        return number < 0
                ? NEGATIVE_INFINITY
                : score(reader.read(Values.of(values))).log(number);
    }

    private ClassScores score(Example example) {
        ClassScores fresh = new ClassScores(knowledge.classes.size());
        score(example, fresh);
        return fresh;
    }

    private void score(Example example, ClassScores scores) {
        double events = 0;
        for (int label = 0; label < scores.classes; label++) {
            events += knowledge.priors.total(label);
        }
        for (int label = 0; label < scores.classes; label++) {
            scores.multiply(label, events > 0 ? Math.max(0, knowledge.priors.total(label)) / events : 0);
        }
        double smoothing = design.smoothing() * knowledge.fading.unit();
        if (knowledge.pairs != null) {
            scoreWithParents(knowledge.pairs, example, smoothing, scores);
            return;
        }
        for (Likelihood likelihood : knowledge.likelihoods) {
            likelihood.score(example, smoothing, scores);
        }
    }

    private void scoreWithParents(Pairs pairs, Example example, double smoothing, ClassScores scores) {
        int[] values = pairs.values(example);
        for (int field = 0; field < values.length; field++) {
            if (values[field] < 0 && example.has(field)) {
                scores.ignore(fields.get(field));
            }
        }
        if (design.method() == Design.Structure.AODE) {
            average(pairs, values, smoothing, scores);
            return;
        }
        int[] parents = design.method() == Design.Structure.TAN
                ? pairs.tree()
                : fields.stream()
                        .mapToInt(field -> fields.indexOf(design.parents().getOrDefault(field, "")))
                        .toArray();
        new TreeLikelihood(pairs, parents, values, smoothing).score(scores);
    }

    /** Multiplies in the mean, over every field, of the likelihood with that field as the parent of all others. */
    private static void average(Pairs pairs, int[] values, double smoothing, ClassScores scores) {
        double[][] logs = new double[scores.classes][values.length];
        for (int parent = 0; parent < values.length; parent++) {
            int[] parents = new int[values.length];
            Arrays.fill(parents, parent);
            parents[parent] = -1;
            ClassScores one = new ClassScores(scores.classes);
            new TreeLikelihood(pairs, parents, values, smoothing).score(one);
            for (int label = 0; label < scores.classes; label++) {
                logs[label][parent] = one.log(label);
            }
        }
        for (int label = 0; label < scores.classes; label++) {
            scores.addLog(label, Probabilities.logSum(logs[label], values.length) - Math.log(values.length));
        }
    }

    /** The place, in order of name, of the class with the least expected cost; -1 if no class is possible. */
    private int decide(double[] probabilities) {
        if (Probabilities.sum(probabilities) == 0) {
            return -1;
        }
        if (design.costs().isEmpty()) {
            return Probabilities.argMax(probabilities, probabilities.length);
        }
        double[] gains = new double[probabilities.length];
        for (int truth = 0; truth < gains.length; truth++) {
            Map<String, Double> costs = design.costs().getOrDefault(names.get(truth), Map.of());
            for (int choice = 0; choice < gains.length; choice++) {
                gains[choice] -=
                        probabilities[truth] * costs.getOrDefault(names.get(choice), choice == truth ? 0.0 : 1.0);
            }
        }
        return Probabilities.argMax(gains, gains.length);
    }

    /** A field's weight is how much the log odds fall when it is left out, which serves every method alike. */
    private Distribution explain(Example example, int chosen) {
        int rival = Arrays.stream(order)
                .filter(label -> label != chosen)
                .boxed()
                .max(Comparator.comparingDouble(scores::log))
                .orElse(chosen);
        Map<String, Double> weights = new HashMap<>();
        for (int field = 0; field < fields.size(); field++) {
            if (example.has(field)) {
                ClassScores without = score(example.without(field));
                double weight = (scores.log(chosen) - scores.log(rival)) - (without.log(chosen) - without.log(rival));
                weights.put(
                        fields.get(field), Double.isNaN(weight) ? 0 : Math.max(-HEAVIEST, Math.min(HEAVIEST, weight)));
            }
        }
        List<String> heaviest = fields.stream()
                .filter(field -> weights.getOrDefault(field, 0.0) != 0)
                .sorted(Comparator.comparingDouble(field -> -Math.abs(weights.getOrDefault(field, 0.0))))
                .limit(EXPLAINED)
                .toList();
        return new Distribution(
                heaviest,
                heaviest.stream()
                        .mapToDouble(field -> weights.getOrDefault(field, 0.0))
                        .toArray());
    }
}
