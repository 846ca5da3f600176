package dev.trellis.internal.bayes;

import dev.trellis.classifier.Input;
import java.util.stream.Stream;

/** Multinomial counts, with a row for each field; or Poisson counts or Bernoulli flags, with a sum and a weight for each. */
final class CountLikelihood implements Likelihood {
    private final CountTable table;
    private final Input.Type type;
    private final int at;
    private final int fields;

    CountLikelihood(Input input, int at) {
        this.at = at;
        type = input.type();
        fields = input.fields().size();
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
                switch (type) {
                    case BERNOULLI -> scores.multiply(label, flag(d, label, value, smoothing));
                    case POISSON -> scores.addLog(label, poisson(value, rate(d, label, smoothing, scores.classes)));
                    default ->
                        scores.addLog(label, value == 0 ? 0 : value * Math.log(table.probability(d, label, smoothing)));
                }
            }
        }
    }

    private double flag(int d, int label, double value, double smoothing) {
        double events = table.count(fields + d, label);
        double set = table.count(d, label);
        return CountTable.smoothed(value == 0 ? Math.max(0, events - set) : set, events, 2, smoothing);
    }

    /** The smoothed mean; over all classes for one that has never had the field, and NaN if none has. */
    private double rate(int d, int label, double smoothing, int classes) {
        double events = table.count(fields + d, label);
        if (events > 0) {
            return (table.count(d, label) + smoothing) / (events + smoothing);
        }
        double sum = 0;
        for (int other = 0; other < classes; other++) {
            sum += table.count(d, other);
            events += table.count(fields + d, other);
        }
        return events > 0 ? (sum + smoothing) / (events + smoothing) : Double.NaN;
    }

    /** Without the factorial, which is the same for every class. */
    private static double poisson(double count, double rate) {
        return Double.isNaN(rate) ? 0 : count == 0 ? -rate : count * Math.log(rate) - rate;
    }
}
