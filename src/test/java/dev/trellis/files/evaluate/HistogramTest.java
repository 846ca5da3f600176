package dev.trellis.files.evaluate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Simulator;
import dev.trellis.model.ModelFiles;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistogramTest {
    /** The sampler and the density are written apart, so each checks the other. The field x comes last. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "type: gaussian, fields: [w, x], means: [[0, 0], [9, 5e6]], variances: [[1, 1], [1, 4e6]]",
                "type: gaussian, fields: [w, x], means: [[0, 0], [9, 5]], covariances: [[[1, 0], [0, 1]], [[1, 1], [1, 4]]]",
                "type: student, fields: [x], means: [[0], [3]], scales: [[1], [0.01]], degrees: 4",
                "type: gamma, fields: [x], means: [[1], [3]], shapes: [[1], [2]], zeros: [[0], [0.3]]",
                "type: vonMises, fields: [x], means: [[0], [350]], concentrations: [[1], [3]], period: 360",
                "type: negativeBinomial, fields: [x], means: [[1], [500]], shapes: [[1], [4]]",
                "type: poisson, fields: [x], rates: [[9], [0.5]]",
                "type: bernoulli, fields: [x], probabilities: [[0.5], [0.2]]",
                "type: categorical, fields: [x], symbols: [a, b, c], probabilities: [[1, 0, 0], [0.2, 0.5, 0.3]]"
            })
    void aStatesOwnReadingsFollowWhatItExpects(String feature) {
        Hmm hmm = ModelFiles.parse("""
                        {name: m, kind: hmm, states: [a, b], start: [0, 1], transitions: [[1, 0], [0, 1]],
                         features: [{type: poisson, fields: [first], rates: [[1], [2]]}, {%s}]}
                        """.formatted(feature)).hmm();
        Simulator simulator = new Simulator(hmm, 1, 1);
        double[] row = new double[hmm.fields().size()];
        double[] readings = new double[20_000];
        for (int i = 0; i < readings.length; i++) {
            simulator.next(0, row, 0);
            readings[i] = row[row.length - 1];
        }
        Arrays.sort(readings);
        Histogram histogram = Histogram.of(readings, Histogram.Marginal.of(hmm, row.length - 1, 1));
        assertThat(Arrays.stream(histogram.observed()).sum()).isGreaterThan(0.989);
        // The first and last bins are margins, which an angle's density wraps into.
        int margin = feature.contains("vonMises") ? 2 : 0;
        for (int bin = margin; bin < histogram.observed().length - margin; bin++) {
            assertThat(histogram.expected()[bin]).isCloseTo(histogram.observed()[bin], within(0.01));
        }
    }
}
