package dev.trellis.hmm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.event.BadEvent;
import dev.trellis.event.UserError;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.TimedModels;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hipparchus.distribution.continuous.NormalDistribution;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.QRDecomposition;
import org.hipparchus.linear.RealVector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DerivedInputsTest {
    private static final long MONDAY = Instant.parse("2024-01-01T00:00:00Z").toEpochMilli();

    private static Hmm deriving(String input) {
        return TimedModels.model(
                        TimedModels.MOVES + ", inputs: {x: " + input + "}, features: [" + TimedModels.LEVEL + "]")
                .hmm();
    }

    private static double[] numbers(String text) {
        return Stream.of(text.split(" ", -1))
                .mapToDouble(cell -> cell.equals("?") ? Double.NaN : Double.parseDouble(cell))
                .toArray();
    }

    /** The readings come two seconds apart, and ? is a missing value. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        log                 | 1 0 -1 ?     | 0 ? ? ?
        previous            | 1 2 ? 4      | ? 1 ? 2
        difference          | 5 7 ? 3      | ? 2 ? -4
        increase            | 5 7 ? 3 3    | ? 2 ? 3 0
        rate                | 5 7 ? 15 3   | ? 1 ? 2 1.5
        {mean: 2}           | 1 3 ? 7 9    | 1 2 ? 5 8
        {baseline: 2}       | 1 3 ? 7      | 0 1 ? 5
        hold                | ? 1 ? 3      | ? 1 1 3
        hold, difference    | 1 ? 3        | ? 0 2
        """)
    void eachStepGivesWhatItsDefinitionSays(String steps, String readings, String expected) {
        double[][] rows = Arrays.stream(numbers(readings))
                .mapToObj(value -> new double[] {value})
                .toArray(double[][]::new);
        ObservationSequence derived = deriving("{from: raw, apply: [" + steps + "]}")
                .sequence(
                        rows,
                        LongStream.range(0, rows.length).map(i -> 2000 * i).toArray());
        assertThat(IntStream.range(0, rows.length).mapToObj(index -> derived.value(index, 0)))
                .containsExactlyElementsOf(
                        Arrays.stream(numbers(expected)).boxed().toList());
    }

    @ParameterizedTest
    @CsvSource({"hour, UTC, 1.5", "hour, America/New_York, 20.5", "weekday, UTC, 1", "weekday, America/New_York, 7"})
    void theTimeOfDayFollowsTheZone(String step, String zone, double expected) {
        Hmm hmm = deriving("{from: $time, apply: [" + step + "], timeZone: " + zone + "}");
        assertThat(hmm.sequence(List.of(Map.of("time", MONDAY + 90 * 60_000))).value(0, 0))
                .isEqualTo(expected);
    }

    @Test
    void aBinIsHowManyEdgesAreAtOrBelowTheValue() {
        Hmm hmm = TimedModels.model(TimedModels.MOVES + """
            , inputs: {band: {from: amount, apply: [{bins: [10, 100]}]}},
            features: [{type: categorical, fields: [band], symbols: ['0', '1', '2'], probabilities: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}]""").hmm();
        assertThat(hmm.viterbi(new double[][] {{9.9}, {10}, {99}, {100}})).containsExactly(0, 1, 1, 2);
    }

    @Test
    void aRejectedEventChangesNoMemory() {
        Hmm hmm = deriving("{from: raw, apply: [difference]}");
        Filter filter = hmm.filter();
        filter.observe(Map.of("raw", 1));
        assertThatThrownBy(() -> filter.observe(Map.of("raw", "broken"))).isInstanceOf(BadEvent.class);
        filter.observe(Map.of("raw", 2));
        assertThat(filter.logLikelihood()).isCloseTo(hmm.logLikelihood(new double[][] {{1}, {2}}), within(1e-12));
    }

    @Test
    void anAutoregressionHasItsDensityAndIsRecoveredFromItsOwnEvents() {
        Hmm hmm = ModelFiles.parse("""
            {name: m, kind: hmm, states: [s], start: [1], transitions: [[1]], inputs: {before: {from: x, apply: [previous]}},
             features: [{type: regression, fields: [x], given: [before], intercepts: [2], slopes: [[0.6]], variances: [4]}]}""").hmm();
        assertThat(hmm.logLikelihood(new double[][] {{5}, {4}}))
                .isCloseTo(new NormalDistribution(5, 2).logDensity(4), within(1e-12));
        Simulator simulator = new Simulator(hmm, 1, 1);
        double[][] rows = new double[3000][1];
        Arrays.stream(rows).forEach(row -> simulator.next(0, row, 0));
        double[][] before = IntStream.range(0, rows.length - 1)
                .mapToObj(t -> new double[] {1, rows[t][0]})
                .toArray(double[][]::new);
        double[] after = Arrays.stream(rows).skip(1).mapToDouble(row -> row[0]).toArray();
        RealVector leastSquares = new QRDecomposition(MatrixUtils.createRealMatrix(before))
                .getSolver()
                .solve(MatrixUtils.createRealVector(after));
        assertThat(hmm.fit(rows).features().get(0).table("slopes")[0][0])
                .isCloseTo(leastSquares.getEntry(1), within(1e-8))
                .isCloseTo(0.6, within(0.05));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {from: raw, apply: [{mean: 1001}]}     | 1000
        {from: raw, apply: [diference]}        | difference
        {from: raw, apply: [hour]}             | $time
        {from: raw, apply: [{bins: [2, 1]}]}   | bins
        """)
    void aMistakeIsNamed(String input, String message) {
        assertThatThrownBy(() -> deriving(input)).isInstanceOf(UserError.class).hasMessageContaining(message);
    }
}
