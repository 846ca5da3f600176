package dev.trellis.files.evaluate;

import dev.trellis.hmm.Hmm;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sentences that say where figures do not mean what they seem to. */
final class Caveats {
    private Caveats() {}

    static List<String> of(List<Score> scores) {
        List<String> notes = new ArrayList<>();
        String cause = whyIncomparable(scores);
        if (cause != null) {
            notes.add("The log-likelihoods do not compare, because the models " + cause + ".");
        }
        for (Score score : scores) {
            Stream.concat(aboutEvents(score), aboutLabels(score))
                    .forEach(note -> notes.add(score.name() + ": " + note + "."));
        }
        return notes;
    }

    private static @Nullable String whyIncomparable(List<Score> scores) {
        List<Score.Sequences> hmms = scores.stream()
                .flatMap(score -> Stream.ofNullable(score.sequences()))
                .toList();
        if (differ(hmms, each -> Set.copyOf(each.hmm().fieldNames()))) {
            return "read different fields";
        }
        if (differ(hmms, each -> weights(each.hmm()))) {
            return "have different weights";
        }
        if (differ(hmms, each -> continuousFields(each.hmm()))) {
            return "differ in whether a field has a density or a probability";
        }
        List<Score> ofHmms =
                scores.stream().filter(score -> score.sequences() != null).toList();
        return differ(ofHmms, Score::events) || differ(hmms, each -> List.of(each.impossible(), each.unknownSymbols()))
                ? "leave out different events or values"
                : null;
    }

    private static <T> boolean differ(List<T> all, Function<T, Object> aspect) {
        return all.stream().map(aspect).distinct().count() > 1;
    }

    private static Map<String, Double> weights(Hmm hmm) {
        Map<String, Double> weights = new HashMap<>();
        hmm.features().forEach(feature -> feature.fields().forEach(field -> weights.put(field, feature.weight())));
        return weights;
    }

    private static Set<String> continuousFields(Hmm hmm) {
        return hmm.features().stream()
                .filter(feature -> !Histogram.isDiscrete(feature.density()))
                .flatMap(feature -> feature.fields().stream())
                .collect(Collectors.toSet());
    }

    private static Stream<String> aboutEvents(Score score) {
        Score.Sequences sequences = score.sequences();
        if (sequences == null) {
            return Stream.empty();
        }
        String impossible = sequences.impossible() + " events had probability zero, which the log-likelihood leaves"
                + " out: each began a new sequence or was rejected";
        return Stream.concat(
                Stream.ofNullable(sequences.impossible() > 0 ? impossible : null), sequences.unknownSymbols().stream());
    }

    private static Stream<String> aboutLabels(Score score) {
        if (score.quality().judged() == 0) {
            return Stream.ofNullable(
                    score.sequences() == null
                            ? "no event has a label, and a classifier is scored by labels alone"
                            : null);
        }
        String outcomes = (score.sequences() == null ? "classes" : "states") + " (" + Text.list(score.outcomes()) + ")";
        if (!score.sharesNames()) {
            return Stream.of("no label is one of its " + outcomes + ", so it has a confusion table but no accuracy");
        }
        List<String> strays = score.quality().confusion().keySet().stream()
                .filter(label -> !score.outcomes().contains(label))
                .toList();
        return strays.isEmpty()
                ? Stream.empty()
                : Stream.of(strays.stream().mapToLong(score.quality()::count).sum() + " labels are none of its "
                        + outcomes + ", and count as wrong: " + Text.list(strays));
    }
}
