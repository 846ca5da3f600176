package dev.trellis.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.trellis.support.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code evaluate}, and the results and forecasts of {@code decode}, against answers worked out by hand. */
class EvaluateTest {
    /** Its states are independent, so x gives a 0.8 and y gives b 0.998, whatever came before. */
    private static final String COIN = """
            name: coin
            kind: hmm
            states: [a, b]
            start: [0.5, 0.5]
            transitions: [[0.5, 0.5], [0.5, 0.5]]
            features:
              - {type: categorical, fields: [seen], symbols: [x, y, z, never],
                 probabilities: [[0.8, 0.001, 0.199, 0], [0.2, 0.499, 0.301, 0]]}
            """;

    private static final String STICKY = COIN.replace("[[0.5, 0.5], [0.5, 0.5]]", "[[0.9, 0.1], [0.1, 0.9]]");
    private static final String EVENTS = "key,seen,label\nk,x,a\nm,y,b\nk,x,a\nm,y,a\nk,x,b\nm,y,\nk,y,b\nm,x,a\n";

    @TempDir
    Path folder;

    private Path file(String name, String text) throws IOException {
        return Files.writeString(folder.resolve(name), text);
    }

    private Run evaluate(String model, String events) throws IOException {
        return Run.with(events, Map.of(), "evaluate", file("m.yaml", model), "-");
    }

    private static List<String> rows(Run run) {
        return run.out().lines().map(line -> line.replaceAll(" {2,}", "|")).toList();
    }

    private static String decimal(double value) {
        return String.format(Locale.ROOT, "%.4f", value);
    }

    @Test
    void anHmmsFiguresAreThoseWorkedOutByHand() throws IOException {
        Run run = evaluate(COIN, EVENTS);
        assertThat(run.status()).as(run.err()).isZero();
        assertThat(rows(run))
                .contains(
                        "events scored|8",
                        "log-likelihood per event|" + decimal((Math.log(0.5) + Math.log(0.25)) / 2),
                        "changes per 1000 events|250.00",
                        "alerts per 1000 events|0.00",
                        "events labelled|7",
                        "accuracy, filtered|" + decimal(5 / 7.0),
                        "baseline: majority|" + decimal(4 / 7.0),
                        "baseline: repeat last label|" + decimal(3 / 7.0),
                        "log loss|" + decimal(-Math.log(0.8 * 0.8 * 0.8 * 0.2 * 0.998 * 0.998 * 0.002) / 7),
                        "beliefs above 0.99|3",
                        "share of those wrong|0.3333",
                        "0.99 to 1.00|3|0.9980|0.6667")
                .anyMatch(row -> row.endsWith("|4|0.8000|0.7500"))
                .containsSequence("label \\ decoded|a|b", "a|3|1", "b|1|2");
    }

    @Test
    void theDecodedStateUsesLaterEventsAndTheFilteredDoesNot() throws IOException {
        assertThat(rows(evaluate(STICKY, "seen,label\nx,b\ny,b\n")))
                .contains("accuracy, filtered|0.5000", "accuracy, decoded|1.0000");
    }

    @Test
    void neitherLabelsNorLearningNorPublishingRulesChangeTheScore() throws IOException {
        String events =
                Run.of("simulate", file("s.yaml", STICKY), "--events", 600).out();
        assertThat(evaluate(COIN + "learn: {step: 0.5, batch: 1}\npublish: []\ntop: 0\n", events)
                        .lines())
                .isEqualTo(evaluate(COIN, events).lines());
    }

    @Test
    void aLabelStaysWithItsEventWhenGraceReordersThem() throws IOException {
        assertThat(evaluate(STICKY + "grace: 1h\n", "time,seen,label\n2020-01-01T00:01,y,b\n2020-01-01T00:00,x,a\n")
                        .lines())
                .isEqualTo(evaluate(STICKY, "seen,label\nx,a\ny,b\n").lines());
    }

    @Test
    void rejectedAndImpossibleEventsAreCounted() throws IOException {
        String stuck = COIN.replace("[[0.5, 0.5], [0.5, 0.5]]", "[[1, 0], [0, 1]]")
                .replace("[[0.8, 0.001, 0.199, 0], [0.2, 0.499, 0.301, 0]]", "[[1, 0, 0, 0], [0, 1, 0, 0]]");
        Run run = Run.of(
                "evaluate", file("coin.yaml", COIN), file("stuck.yaml", stuck), file("e.csv", "seen\nx\nz\ny\nodd\n"));
        assertThat(run.status()).isOne();
        assertThat(run.err()).contains("e.csv, line 3: stuck.yaml: the model gives these values probability zero");
        assertThat(rows(run)).contains("events scored|4|3", "events rejected|0|1", "events impossible|0|2");
        assertThat(run.out()).contains("leave out different events", "coin.yaml: 1 values of \"seen\" are none");
    }

    @Test
    void itSaysWhenLikelihoodsDoNotCompare() throws IOException {
        Path coin = file("coin.yaml", COIN);
        Path events = file("e.csv", "seen,other\nx,y\n");
        assertThat(Run.of("evaluate", coin, file("b.yaml", STICKY), events).lines())
                .noneMatch(line -> line.contains("do not compare"));
        assertThat(Run.of("evaluate", coin, file("b.yaml", COIN.replace("[seen]", "[other]")), events)
                        .out())
                .contains("read different fields", "-0.69", "-1.39");
        assertThat(Run.of("evaluate", coin, file("b.yaml", COIN.replace("[seen]", "[seen], weight: 0.5")), events)
                        .out())
                .contains("have different weights");
    }

    @Test
    void statesWithOtherNamesGetAConfusionTableAndNoAccuracy() throws IOException {
        assertThat(rows(evaluate(COIN, "seen,label\nx,up\ny,down\ny,down\n")))
                .containsSequence("label \\ decoded|a|b", "down|0|2", "up|1|0")
                .noneMatch(row -> row.startsWith("accuracy") || row.startsWith("log loss"));
    }

    @Test
    void aClassifierIsScoredWithoutLearning() throws IOException {
        Path design = file("c.yaml", "{name: c, kind: classifier, features: [{type: categorical, fields: [seen]}]}");
        Path learned = folder.resolve("learned.yaml");
        Run.of("classify", design, file("t.csv", "seen,label\nx,a\nx,a\ny,b\ny,b\n"), "-o", learned)
                .lines();
        // Of the 6 pairs of an a and a b, 2 are in order, 3 tie and 1 is not.
        Run run = Run.of("evaluate", learned, file("e.csv", "seen,label\nx,b\nx,a\nx,a\ny,a\ny,b\n"));
        assertThat(rows(run))
                .contains(
                        "accuracy|0.6000",
                        "log loss|" + decimal(-(3 * Math.log(0.75) + 2 * Math.log(0.25)) / 5),
                        "a|3|0.6667|0.6667|" + decimal(3.5 / 6),
                        "b|2|0.5000|0.5000|" + decimal(3.5 / 6));
        assertThat(Run.of("evaluate", design, folder.resolve("e.csv")).err()).contains("c.yaml", "has learned nothing");
    }

    @Test
    void theReportKeepsTextAsTextAndSaysWhatItLeftOut() throws IOException {
        String events = IntStream.range(0, 5500)
                .mapToObj(i -> "<img src=" + i % 5 + ">," + (i % 3 == 0 ? "y" : "x") + ",<script>\n")
                .collect(Collectors.joining("", "key,seen,label\n", ""));
        Path page = folder.resolve("r.html");
        Run.of(
                        "evaluate",
                        file("m.yaml", COIN.replace("[a, b]", "['<script>', '%s']")),
                        file("e.csv", events),
                        "--report",
                        page)
                .lines();
        assertThat(Files.readString(page))
                .contains(
                        "&lt;script&gt;",
                        "&lt;img src=3&gt;",
                        "The other 1500 of 5500 events",
                        "Calibration curve",
                        "Histogram of seen")
                .doesNotContain("<script", "<img", "src=4", "http:", "https:", "NaN");
    }

    @Test
    void mistakesAreNamed() throws IOException {
        Path model = file("coin.yaml", COIN);
        Path events = file("e.csv", EVENTS);
        assertThat(Run.of("evaluate", model).err()).contains("and then EVENTS");
        assertThat(Run.of("evaluate", model, model, "--report", events).err()).contains("ends in .html");
        assertThat(Run.of("evaluate", "examples/pump-faults.yaml", events).err())
                .contains("needs kind hmm or classifier");
        assertThat(evaluate(COIN, "seen\n").err()).contains("no events to score");
        String ids = IntStream.range(0, 5000).mapToObj(i -> "x," + i + "\n").collect(Collectors.joining());
        assertThat(evaluate(COIN, "seen,label\n" + ids).err()).contains("more than 4096 different labels");
        assertThat(Run.of("decode", model, events, "--results", "beliefs", "--smooth")
                        .status())
                .isEqualTo(2);
        assertThat(Run.of("decode", model, events, "--results", "beliefs", "--output", "csv")
                        .status())
                .isEqualTo(2);
    }

    @Test
    void decodesTableHasAForecastOnlyIfTheModelDoes() throws IOException {
        Path events = file("e.csv", "seen\nx\n");
        Run run = Run.of("decode", file("m.yaml", STICKY + "forecast: 2\ntop: 0\n"), events, "--smooth");
        assertThat(run.column("forecast")).containsExactly("a");
        assertThat(Double.parseDouble(run.column("forecastProbability").get(0)))
                .isCloseTo(0.5 + 0.3 * 0.8 * 0.8, within(1e-12));
        assertThat(Double.parseDouble(run.column("p:b").get(0))).isCloseTo(0.2, within(1e-12));
        assertThat(Run.of("decode", file("m.yaml", STICKY), events).lines().get(0))
                .endsWith(",surprise");
    }

    @Test
    void decodesResultsFollowTheModelsRules() throws IOException {
        Path model = file("m.yaml", COIN + "forecast: 1\ntop: 1\npublish: [beliefs, decoded]\n");
        Path events = file("e.csv", EVENTS);
        List<JsonNode> beliefs =
                Run.of("decode", model, events, "--results", "beliefs").json();
        assertThat(beliefs)
                .hasSize(8)
                .allMatch(belief -> belief.path("probabilities").size() == 1);
        assertThat(beliefs.get(0).at("/forecast/a").asDouble()).isCloseTo(0.5, within(1e-12));
        assertThat(Run.of("decode", model, events, "--results", "decoded").json())
                .filteredOn(run -> run.path("closed").asText().equals("end"))
                .extracting(run -> run.path("key").asText() + run.path("to"))
                .containsExactly("k3", "m3");
        Run changes = Run.of("decode", model, events, "--results", "changes");
        assertThat(changes.lines()).isEmpty();
        assertThat(changes.err()).contains("publish leaves out changes");
    }
}
