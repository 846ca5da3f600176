package dev.trellis.files.evaluate;

import static dev.trellis.files.evaluate.Table.decimal;

import dev.trellis.engine.classify.ClassifierQuality;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One model's tables about labels: confusion, the figures of each class, and calibration. */
final class LabelTables {
    /** The most labels, and the most states or classes, that a table shows. */
    private static final int LARGEST = 30;

    private LabelTables() {}

    static List<Table> of(Score score) {
        if (score.quality().judged() == 0) {
            return List.of();
        }
        if (!score.sharesNames()) {
            return List.of(confusion(score));
        }
        return score.sequences() == null
                ? List.of(confusion(score), classes(score), calibration(score))
                : List.of(confusion(score), calibration(score));
    }

    private static Table confusion(Score score) {
        ClassifierQuality.Report quality =
                score.sequences() == null ? score.quality() : score.sequences().decoded();
        Map<String, Long> totals = new HashMap<>();
        quality.confusion().values().forEach(row -> row.forEach((name, count) -> totals.merge(name, count, Long::sum)));
        List<String> labels = shown(quality.confusion().keySet(), quality::count, score);
        List<String> predicted = shown(totals.keySet(), name -> totals.getOrDefault(name, 0L), score);
        List<String> header = headed(
                score.sequences() == null ? "label \\ class" : "label \\ decoded",
                predicted.stream().map(name -> name.isEmpty() ? "(none)" : name));
        Stream<List<String>> rows = labels.stream().map(label -> {
            Map<String, Long> counts = quality.confusion().getOrDefault(label, Map.of());
            return headed(
                    label,
                    predicted.stream().map(name -> counts.getOrDefault(name, 0L).toString()));
        });
        return table(score, "confusion" + cut(Math.max(quality.confusion().size(), totals.size())), header, rows);
    }

    private static Table classes(Score score) {
        ClassifierQuality.Report quality = score.quality();
        Set<String> all = Stream.concat(score.outcomes().stream(), quality.confusion().keySet().stream())
                .collect(Collectors.toSet());
        return table(
                score,
                "classes" + cut(all.size()),
                List.of("class", "labelled", "precision", "recall", "AUC"),
                shown(all, quality::count, score).stream()
                        .map(name -> List.of(
                                name,
                                Long.toString(quality.count(name)),
                                decimal(quality.precision().getOrDefault(name, Double.NaN)),
                                decimal(quality.recall().getOrDefault(name, Double.NaN)),
                                decimal(score.areas().getOrDefault(name, Double.NaN)))));
    }

    private static Table calibration(Score score) {
        return table(
                score,
                "calibration",
                List.of("confidence", "beliefs", "mean", "right"),
                score.calibration().bins().stream()
                        .map(bin -> List.of(
                                decimal(bin.above(), 2) + " to " + decimal(bin.upTo(), 2),
                                Long.toString(bin.beliefs()),
                                decimal(bin.confidence()),
                                decimal(bin.accuracy()))));
    }

    /** The most frequent names: first the model's own, in its order, and then the others. */
    private static List<String> shown(Collection<String> names, ToLongFunction<String> frequency, Score score) {
        return names.stream()
                .sorted(Comparator.comparingLong(frequency).reversed().thenComparing(Comparator.naturalOrder()))
                .limit(LARGEST)
                .sorted(Comparator.comparingLong((String name) ->
                                Integer.toUnsignedLong(score.outcomes().indexOf(name)))
                        .thenComparing(Comparator.naturalOrder()))
                .toList();
    }

    private static String cut(int names) {
        return names > LARGEST ? ", the " + LARGEST + " most frequent of " + names : "";
    }

    private static Table table(Score score, String title, List<String> header, Stream<List<String>> rows) {
        return new Table(score.name() + ": " + title, headed(header, rows));
    }

    private static <T> List<T> headed(T first, Stream<T> rest) {
        return Stream.concat(Stream.of(first), rest).toList();
    }
}
