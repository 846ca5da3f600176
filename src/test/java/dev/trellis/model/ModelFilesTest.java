package dev.trellis.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.event.UserError;
import dev.trellis.feature.Feature;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelFilesTest {
    private static final String HMM = """
            name: m
            kind: hmm
            states: [up, down]
            start: [0.5, 0.5]
            transitions:
              - [0.9, 0.1]
              - [0.2, 0.8]
            features:
              - {type: gaussian, fields: [x, y], means: [[0, 0], [1, 1]], covariances: [[[1, 0], [0, 1]], [[2, 1], [1, 2]]]}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "[0.2, 0.8]|[0.5, 0.4]|line 7: transitions[1]: the probabilities sum to 0.9, not 1",
                "[0.2, 0.8]|[0.2, 0.7, 0.1]|line 7: transitions[1]: has 3 entries, but needs 2, one for each state",
                "[0.2, 0.8]|[-0.2, 1.2]|transitions[1][0]: -0.2 is out of range",
                "[0.2, 0.8]|[.nan, 1]|transitions[1][0]: \".nan\" is not a number",
                "start:|strat:|line 4: strat: unknown key; the keys here are",
                "[up, down]|[up, up]|line 3: states[1]: \"up\" is listed twice",
                "kind: hmm|kind: markov|kind: \"markov\" is not one of classifier, hmm, ising, network",
                "kind: hmm|name: n|line 2: name: this key is given twice",
                "[[2, 1], [1, 2]]|[[1, 1], [1, 1]]|features[0].covariances[1]: is not positive definite",
                "[[2, 1], [1, 2]]|[[2, 1], [0, 2]]|is not symmetric",
                "features:|grace: 30\\nfeatures:|grace: \"30\" is not a duration",
                "[0.5, 0.5]|[0.5, 0.5|not valid YAML"
            })
    void aFaultNamesItsPlaceAndCause(String from, String to, String message) {
        assertThatThrownBy(() -> ModelFiles.parse(HMM.replace(from, to.replace("\\n", "\n"))))
                .isInstanceOf(UserError.class)
                .hasMessageStartingWith("model, line")
                .hasMessageContaining(message);
    }

    @Test
    void aRoundedRowIsRenormalisedAndSymbolsKeepTheirSpelling() {
        Feature feature = ModelFiles.parse(
                        "{name: m, kind: hmm, states: [s, t], start: &even [0.5, 0.5], transitions: [*even, *even],"
                                + " features: [{type: categorical, fields: x, symbols: [no, 007, 1.10], probabilities: [[0.3333, 0.3333, 0.3333], [0.33, 0.33, 0.33]]}]}")
                .hmm()
                .features()
                .get(0);
        assertThat(feature.density().fields().get(0).symbols().names()).containsExactly("no", "007", "1.10");
        Stream.of(feature.table("probabilities"))
                .forEach(row ->
                        assertThat(row).containsExactly(new double[] {1 / 3.0, 1 / 3.0, 1 / 3.0}, within(1e-15)));
    }

    @Test
    void theVersionIsOfTheContentAndSurvivesBothFormats() throws IOException {
        assertThat(ModelFiles.parse("\uFEFF# a comment\r\ntop: 8\r\n" + HMM.replace("0.9", "9e-1"))
                        .version())
                .isEqualTo(ModelFiles.parse(HMM).version())
                .isNotEqualTo(ModelFiles.parse(HMM + "top: 2").version());
        List<Model> models = new ArrayList<>(List.of(
                Samples.two("grace: 90s\nidleTimeout: PT2H\nmaxLag: 4\npublish: changes\nlearn: {step: 0.1}"),
                Samples.batchFit(
                        Samples.classifier("halfLife: 7d\ncosts: {a: {b: 2}}\nlabelWindow: 1h"),
                        List.of(Samples.labelled(new SplittableRandom(1))))));
        Stream.of("mixture", "full", "poisson", "multinomial", "bernoulli")
                .forEach(type -> models.add(RandomModels.model("m", RandomModels.standard(type, 3))));
        try (Stream<Path> examples = Files.list(Path.of("examples"))) {
            examples.filter(ModelFiles::isModelFile).map(ModelFiles::read).forEach(models::add);
        }
        for (Model model : models) {
            for (Path file : List.of(folder.resolve("m.json"), folder.resolve("m.yaml"))) {
                ModelFiles.write(model, file);
                assertThat(ModelFiles.read(file).version()).isEqualTo(model.version());
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "method: ode, parents: {a: b, b: a}|is its own ancestor",
                "method: spode|the key parent is missing",
                "method: spode, parent: z|\"z\" is not one of a, b",
                "parent: a|belongs to the method spode",
                "unlabelled: x|needs a labelWindow"
            })
    void aClassifiersSettingsAreChecked(String settings, String message) {
        assertThatThrownBy(() ->
                        ModelFiles.parse("{name: c, kind: classifier, features: [{type: categorical, fields: [a, b]}], "
                                + settings + "}"))
                .hasMessageContaining(message);
    }
}
