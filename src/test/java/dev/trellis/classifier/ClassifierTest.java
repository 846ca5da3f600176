package dev.trellis.classifier;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Sim;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClassifierTest {
    private static Classifier of(String settings, String features) {
        return ((ClassifierDefinition)
                        ModelFiles.parse("name: c\nkind: classifier\nfeatures: [" + features + "]\n" + settings)
                                .definition())
                .classifier();
    }

    private static Classifier of(String settings) {
        return of(settings, "{type: categorical, fields: [x]}");
    }

    private static Map<String, Object> apple(String row) {
        return Map.of("size", row.substring(0, 1), "colour", row.substring(1, 2), "shape", row.substring(2));
    }

    @Test
    void applesWithoutSmoothing() {
        Classifier classifier = of("smoothing: 0", "{type: categorical, fields: [size, colour, shape]}");
        Stream.of("Lro", "Lro", "Lri", "Sro").forEach(row -> classifier.learn(apple(row), "good"));
        Stream.of("Lgo", "Lgi", "Lgi", "Sro", "Sgi", "Sgi").forEach(row -> classifier.learn(apple(row), "ordinary"));
        assertThat(Math.exp(classifier.logJoint(apple("Lro"), "good"))).isCloseTo(0.225, within(1e-12));
        assertThat(Math.exp(classifier.logJoint(apple("Lro"), "ordinary"))).isCloseTo(0.0167, within(1e-4));
    }

    @Test
    void symbolsAndClassesMayAppearAtAnyTime() {
        Classifier classifier = of("");
        classifier.learn(Map.of("x", "red"), "A");
        classifier.learn(Map.of("x", "blue"), "B");
        assertThat(classifier.predict(Map.of("x", "green")).probabilities().values())
                .containsExactly(0.5, 0.5);
        IntStream.range(0, 3).forEach(i -> classifier.learn(Map.of("x", "green"), "C"));
        assertThat(classifier.predict(Map.of("x", "green")).predicted()).isEqualTo("C");
        assertThat(classifier.knowledge().export().get(1).numbers()[0])
                .as("blue, green and red for A, B and C")
                .isDeepEqualTo(new double[][] {{0, 0, 1}, {1, 0, 0}, {0, 3, 0}});
    }

    @ParameterizedTest
    @ValueSource(doubles = {0, 1e8})
    void gaussiansAreLearnedOneEventAtATime(double offset) {
        Classifier classifier = of("", "{type: gaussian, fields: [x]}");
        for (int i = 0; i < 6; i++) {
            classifier.learn(Map.of("x", offset + (i < 3 ? i + 1 : i)), i < 3 ? "A" : "B");
            assertThat(Probabilities.sum(classifier
                            .predict(Map.of("x", offset + 2))
                            .probabilities()
                            .values()))
                    .isCloseTo(1, within(1e-12));
        }
        assertThat(classifier.predict(Map.of("x", offset + 2)).probabilities().of("A"))
                .isCloseTo(0.952574, within(1e-6));
    }

    @Test
    void whenNoClassIsPossibleThereIsNoneAndTheLabelIsStillLearned() {
        Sim sim = new Sim(
                        1,
                        ModelFiles.parse(
                                "{name: c, kind: classifier, smoothing: 0, features: [{type: categorical, fields: [x, y]}]}"))
                .send("k", "{'label': 'A', 'values': {'x': 1, 'y': 1}}")
                .send("k", "{'label': 'B', 'values': {'x': 2, 'y': 2}}")
                .send("k", "{'label': 'B', 'values': {'x': 1, 'y': 2}}");
        assertThat(sim.last(Result.Classification.class).predicted()).isNull();
        assertThat(sim.last(Result.Classification.class).probabilities().values())
                .containsExactly(0, 0);
        assertThat(sim.send("k", "{'values': {'x': 1, 'y': 2}}")
                        .last(Result.Classification.class)
                        .predicted())
                .isEqualTo("B");
    }

    @Test
    void countsFlagsAndWordsFollowTheirFormulas() {
        Classifier classifier = of(
                "",
                "{type: poisson, fields: [n]}, {type: bernoulli, fields: [f]}, {type: multinomial, fields: [u, v]}, {type: text, fields: [t]}");
        classifier.learn(Map.of("n", 3, "f", true, "u", 2, "v", 0, "t", "Größe, 2x größe"), "A");
        classifier.learn(Map.of("n", 0, "f", 0, "u", 1, "v", 3, "t", "other"), "B");
        double a = Math.exp(-2) * 4 * (2 / 3.0) * 0.75 * Math.pow(0.25, 2) * (3 / 6.0);
        double b = Math.exp(-0.5) * 0.25 * (1 / 3.0) * (2 / 6.0) * Math.pow(4 / 6.0, 2) * (1 / 4.0);
        assertThat(classifier
                        .predict(Map.of("n", 2, "f", 1, "u", 1, "v", 2, "t", "GRÖßE unseen"))
                        .probabilities()
                        .of("A"))
                .isCloseTo(a / (a + b), within(1e-12));
    }

    @Test
    void costsChooseTheClassAndTheExplanationNamesTheField() {
        Classifier classifier =
                of("explain: true\ncosts: {fraud: {honest: 10}}", "{type: categorical, fields: [x, y]}");
        classifier.learn(Map.of("x", "far", "y", "same"), "fraud");
        classifier.learn(Map.of("x", "home", "y", "same"), "honest");
        Prediction prediction = classifier.predict(Map.of("x", "home", "y", "same"));
        assertThat(prediction.probabilities().of("fraud")).isCloseTo(1 / 3.0, within(1e-12));
        assertThat(prediction.predicted()).isEqualTo("fraud");
        assertThat(prediction.explanation().names().get(0)).isEqualTo("x");
        assertThat(prediction.explanation().of("x")).isCloseTo(-Math.log(2), within(1e-12));
    }

    private static Map<String, Object> fields(int[] values) {
        Map<String, Object> fields = new HashMap<>();
        IntStream.range(0, 4)
                .forEach(i -> fields.put("abcd".substring(i, i + 1), values[i] < 0 ? null : "v|\\" + values[i]));
        return fields;
    }

    private static int[] digits(int code, int base, int offset) {
        return IntStream.range(0, 4)
                .map(i -> code / (int) Math.pow(base, i) % base + offset)
                .toArray();
    }

    /** Each field copies the one before it more often than not. The last number is the class. */
    private static List<int[]> chained(int count) {
        RandomGenerator random = new SplittableRandom(3);
        return Stream.generate(() -> {
                    int[] row = random.ints(5, 0, 3).toArray();
                    IntStream.range(1, 4)
                            .filter(i -> random.nextInt(3) > 0)
                            .forEach(i -> row[i] = (row[i - 1] + row[4]) % 3);
                    return row;
                })
                .limit(count)
                .toList();
    }

    private static double joint(List<int[]> rows, int[] parents, int[] values) {
        List<int[]> own = rows.stream().filter(row -> row[4] == 0).toList();
        return IntStream.range(0, 4)
                .mapToDouble(field -> {
                    List<int[]> given = own.stream()
                            .filter(row -> parents[field] < 0 || row[parents[field]] == values[parents[field]])
                            .toList();
                    return (given.stream()
                                            .filter(row -> row[field] == values[field])
                                            .count()
                                    + 1.0)
                            / (given.size() + 3);
                })
                .reduce((double) own.size() / rows.size(), (a, b) -> a * b);
    }

    static Stream<Arguments> structures() {
        return Stream.of(
                Arguments.of("ode\nparents: {a: c, c: d}", new int[][] {{2, -1, 3, -1}}),
                Arguments.of("spode\nparent: b", new int[][] {{1, -1, 1, 1}}),
                Arguments.of("tan", new int[][] {{-1, 0, 1, 2}}),
                Arguments.of("aode", new int[][] {{-1, 0, 0, 0}, {1, -1, 1, 1}, {2, 2, -1, 2}, {3, 3, 3, -1}}));
    }

    @ParameterizedTest
    @MethodSource("structures")
    void semiNaiveMethodsSumOutMissingFieldsAsEnumerationDoes(String method, int[][] structures) {
        List<int[]> rows = chained(300);
        ClassifierDefinition blank = (ClassifierDefinition) ModelFiles.parse(
                        "name: c\nkind: classifier\nfeatures: [{type: categorical, fields: [a, b, c, d]}]\nmethod: "
                                + method)
                .definition();
        Classifier live = blank.classifier();
        rows.forEach(row -> {
            live.predict(fields(row));
            live.learn(fields(row), "y" + row[4]);
        });
        Classifier reloaded = ((ClassifierDefinition) ModelFiles.parse(new String(
                                Model.of("c", blank.knowing(live.knowledge(), null))
                                        .document()
                                        .toYaml(),
                                UTF_8))
                        .definition())
                .classifier();
        double[] joints = IntStream.range(0, 81)
                .mapToDouble(code -> Stream.of(structures)
                        .mapToDouble(parents -> joint(rows, parents, digits(code, 3, 0)))
                        .average()
                        .orElseThrow())
                .toArray();
        for (int asked = 0; asked < 256; asked++) {
            int[] known = digits(asked, 4, -1);
            double sum = IntStream.range(0, 81)
                    .filter(code ->
                            IntStream.range(0, 4).allMatch(i -> known[i] < 0 || known[i] == digits(code, 3, 0)[i]))
                    .mapToDouble(code -> joints[code])
                    .sum();
            assertThat(live.logJoint(fields(known), "y0")).isCloseTo(Math.log(sum), within(1e-10));
            assertThat(reloaded.logJoint(fields(known), "y0")).isCloseTo(Math.log(sum), within(1e-10));
        }
    }
}
