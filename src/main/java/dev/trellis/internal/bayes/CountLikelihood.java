package dev.trellis.internal.bayes;

import dev.trellis.classifier.Input;
import dev.trellis.internal.family.CountFamily;
import java.util.stream.Stream;

/** Multinomial counts, with a row for each field; or Poisson counts or Bernoulli flags, with a sum and a weight for each. */
final class CountLikelihood implements Likelihood {
    private final CountTable table;
    private final Input.Type type;
    private final CountFamily family;
    private final int at;
    private final int fields;

    CountLikelihood(Input input, int at) {
        this.at = at;
        type = input.type();
        fields = input.fields().size();
        family = type == Input.Type.POISSON
                ? CountFamily.POISSON
                : type == Input.Type.BERNOULLI ? CountFamily.BERNOULLI : CountFamily.MULTINOMIAL;
        table = new CountTable(
                input.title(),
                type == Input.Type.MULTINOMIAL
                        ? input.fields()
                        : Stream.of("sum of ", "events with ")
                                .flatMap(what -> input.fields().stream().map(field -> what + field))
                                .toList());
    }

    @Override
    public StatisticsTable table() {
        return table;
    }

    @Override
    public void learn(Example example, int label, double weight) {
        for (int d = 0; d < fields; d++) {
            double value = example.numbers()[at + d];
            if (!Double.isNaN(value)) {
                table.add(d, label, value * weight);
                if (type != Input.Type.MULTINOMIAL) {
                    table.add(fields + d, label, weight);
                }
            }
        }
    }

    @Override
    public void score(Example example, double smoothing, ClassScores scores) {
        for (int d = 0; d < fields; d++) {
            double value = example.numbers()[at + d];
            for (int label = 0; !Double.isNaN(value) && label < scores.classes; label++) {
                CountFamily.Sums sums = sums(d, label, smoothing, scores.classes);
                if (type != Input.Type.POISSON || sums.total() > 0) {
                    family.score(value, sums, label, scores);
                }
            }
        }
    }

    /** A class that has never had a Poisson field is judged by the rate of all classes. */
    private CountFamily.Sums sums(int d, int label, double smoothing, int classes) {
        double sum = table.count(d, label);
        double total = type == Input.Type.MULTINOMIAL ? table.total(label) : table.count(fields + d, label);
        if (type == Input.Type.POISSON && total <= 0) {
            sum = 0;
            for (int other = 0; other < classes; other++) {
                sum += table.count(d, other);
                total += table.count(fields + d, other);
            }
        }
        return new CountFamily.Sums(sum, total, fields, smoothing);
    }
}
