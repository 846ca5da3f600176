package dev.trellis.cli;

import dev.trellis.event.Event;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.train.TrainedHmm;
import dev.trellis.internal.Limits;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.text.Text;
import dev.trellis.internal.train.TrainingData;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells a person what {@code train} chose, and what its states look like. */
final class TrainReport {
    private TrainReport() {}

    static void print(TrainedHmm trained, TrainingData data, PrintWriter out) {
        Hmm hmm = trained.hmm();
        trained.columns()
                .forEach((name, account) -> out.println(Text.excerpt(name, Limits.NAME_LENGTH) + ": " + account));
        if (trained.candidates().size() > 1) {
            TextTable.print(
                    Stream.concat(
                                    Stream.of(List.of("states", "log-likelihood", "parameters", "BIC", "")),
                                    trained.candidates().stream()
                                            .map(one -> List.of(
                                                    Integer.toString(one.states()),
                                                    String.format(Locale.ROOT, "%.2f", one.logLikelihood()),
                                                    Long.toString(one.parameters()),
                                                    String.format(Locale.ROOT, "%.2f", one.bic()),
                                                    one.states() == hmm.size() ? "<- chosen" : "")))
                            .toList(),
                    out);
        }

        out.printf(
                Locale.ROOT,
                "Log-likelihood %.6f (states: %d, iterations: %d, events: %d, sequences: %d)%n",
                trained.logLikelihood(),
                hmm.size(),
                trained.iterations(),
                data.events(),
                data.keys());
        trained.notes().forEach(out::println);
        TextTable.print(states(hmm, trained.shares()), out);
    }

    /** A column for each state or, if there are more states than things to say of them, a row. */
    private static List<List<String>> states(Hmm hmm, double[] shares) {

        List<List<String>> rows = new ArrayList<>();
        rows.add(row("state", hmm, state -> Text.excerpt(hmm.states().get(state), 40)));
        rows.add(row("share", hmm, state -> percent(shares[state])));
        rows.add(row("typical stay", hmm, state -> stay(hmm.dynamics(), state)));
        hmm.features()
                .forEach(feature -> IntStream.range(0, feature.fields().size())
                        .forEach(field -> rows.add(
                                row(Text.excerpt(feature.fields().get(field), 40), hmm, describer(feature, field)))));
        return hmm.size() < rows.size()
                ? rows
                : IntStream.rangeClosed(0, hmm.size())
                        .mapToObj(column ->
                                rows.stream().map(row -> row.get(column)).toList())
                        .toList();
    }

    private static String stay(Dynamics dynamics, int state) {
        double stay = dynamics.typicalStay(state);
        return stay > Event.LAST_TIME
                ? "for good"
                : dynamics.unit() == 0 ? digits(stay, 2) + " events" : Durations.roughly(stay);
    }

    private static List<String> row(String title, Hmm hmm, IntFunction<String> cell) {
        return Stream.concat(Stream.of(title), IntStream.range(0, hmm.size()).mapToObj(cell))
                .toList();
    }

    /** A number's mean and deviation, a flag's probability, or the likeliest symbol. */
    private static IntFunction<String> describer(Feature feature, int field) {
        Density.Summary summary = feature.density().summary();
        if (!feature.density().given().isEmpty() && summary != null) {
            double[][] slopes = feature.table("slopes");
            List<Field> given = feature.density().given();
            return state -> digits(summary.means()[state][0], 3)
                    + IntStream.range(0, given.size())
                            .mapToObj(g -> " + " + digits(slopes[state][g], 3) + " "
                                    + given.get(g).name())
                            .collect(Collectors.joining())
                    + " +- " + digits(summary.deviations()[state][0], 2);
        }
        if (summary != null) {
            return state -> meanAndSpread(summary.means()[state][field], summary.deviations()[state][field]);
        }
        double[][] probabilities = feature.table("probabilities");
        List<String> symbols = feature.density().fields().get(field).symbols().names();
        return state -> {
            int shown = symbols.isEmpty() ? field : Probabilities.argMax(probabilities[state], symbols.size());
            return (symbols.isEmpty() ? "" : Text.excerpt(symbols.get(shown), 20) + " ")
                    + percent(probabilities[state][shown]);
        };
    }

    private static String meanAndSpread(double mean, double deviation) {
        int more = deviation > 0 && Math.abs(mean) > deviation ? (int) Math.log10(Math.abs(mean) / deviation) : 0;
        return digits(mean, 3 + more) + " +- " + digits(deviation, 2);
    }

    private static String percent(double share) {
        return String.format(Locale.ROOT, "%.1f%%", 100 * share);
    }

    private static String digits(double value, int count) {
        return Text.of(BigDecimal.valueOf(value).round(new MathContext(count)).doubleValue());
    }
}
