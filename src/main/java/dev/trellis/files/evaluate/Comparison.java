package dev.trellis.files.evaluate;

import static dev.trellis.files.evaluate.Table.NONE;
import static dev.trellis.files.evaluate.Table.decimal;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/** The results of an evaluation. */
public final class Comparison {
    private final String source;
    private final List<Score> scores;

    Comparison(String source, List<Score> scores) {
        this.source = source;
        this.scores = scores;
    }

    String source() {
        return source;
    }

    List<Score> scores() {
        return scores;
    }

    /** The main figures, with a column for each model. A figure that no model has is left out. */
    public Table summary() {
        return new Table(
                "Scores on " + source,
                Stream.concat(eventRows(), labelRows())
                        .filter(row -> !row.stream().skip(1).allMatch(NONE::equals))
                        .toList());
    }

    /** What a reader must know so as not to misread the summary. */
    public List<String> notes() {
        return Caveats.of(scores);
    }

    /** Each model's tables about labels. */
    public List<Table> details() {
        return scores.stream().flatMap(score -> LabelTables.of(score).stream()).toList();
    }

    /** The report: one page of HTML that needs no other file. */
    public String html() {
        return ReportPage.of(this);
    }

    private Stream<List<String>> eventRows() {
        return Stream.of(
                row("model", Score::name),
                row("events scored", score -> Long.toString(score.events())),
                row("events rejected", score -> Long.toString(score.rejected())),
                hmmRow("events impossible", (score, hmm) -> Long.toString(hmm.impossible())),
                hmmRow("log-likelihood", (score, hmm) -> score.events() == 0 ? NONE : decimal(hmm.logLikelihood(), 2)),
                hmmRow("log-likelihood per event", (score, hmm) -> decimal(hmm.logLikelihood() / score.events())),
                hmmRow("changes per 1000 events", (score, hmm) -> decimal(1000.0 * hmm.changes() / score.events(), 2)),
                hmmRow("alerts per 1000 events", (score, hmm) -> decimal(1000.0 * hmm.alerts() / score.events(), 2)));
    }

    private Stream<List<String>> labelRows() {
        return Stream.of(
                row("events labelled", score -> Long.toString(score.quality().judged())),
                judgedRow(
                        "accuracy",
                        score -> score.sequences() == null
                                ? decimal(score.quality().accuracy())
                                : NONE),
                hmmRow(
                        "accuracy, filtered",
                        (score, hmm) ->
                                score.sharesNames() ? decimal(score.quality().accuracy()) : NONE),
                hmmRow(
                        "accuracy, decoded",
                        (score, hmm) ->
                                score.sharesNames() ? decimal(hmm.decoded().accuracy()) : NONE),
                judgedRow("baseline: majority", score -> decimal(score.quality().majorityInHindsight())),
                judgedRow(
                        "baseline: repeat last label",
                        score -> decimal(score.quality().repeatLast())),
                judgedRow("log loss", score -> decimal(score.quality().logLoss())),
                judgedRow("AUC", score -> decimal(meanArea(score))),
                judgedRow(
                        "beliefs above 0.99",
                        score -> Long.toString(score.calibration().surest().beliefs())),
                judgedRow(
                        "share of those wrong",
                        score -> decimal(1 - score.calibration().surest().accuracy())));
    }

    private static double meanArea(Score score) {
        return score.areas().values().stream()
                .mapToDouble(Double::doubleValue)
                .filter(Double::isFinite)
                .average()
                .orElse(Double.NaN);
    }

    private List<String> judgedRow(String name, Function<Score, String> cell) {
        return row(name, score -> score.sharesNames() ? cell.apply(score) : NONE);
    }

    private List<String> hmmRow(String name, BiFunction<Score, Score.Sequences, String> cell) {
        return row(name, score -> score.sequences() == null ? NONE : cell.apply(score, score.sequences()));
    }

    private List<String> row(String name, Function<Score, String> cell) {
        List<String> row = new ArrayList<>(List.of(name));
        scores.forEach(score -> row.add(cell.apply(score)));
        return row;
    }
}
