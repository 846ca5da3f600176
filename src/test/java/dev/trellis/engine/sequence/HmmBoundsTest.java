package dev.trellis.engine.sequence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.Values;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.hmm.Forecast;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import dev.trellis.support.Sim;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hipparchus.linear.MatrixUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an HMM does for one record or deadline is bounded, and a failed fit stops nothing. */
class HmmBoundsTest {
    private static Model model(int states, String settings) {
        HmmSettings read = ((HmmDefinition) Samples.two(settings).definition()).settings();
        return new Model("m", "v", new HmmDefinition(RandomModels.standard("categorical", states), read));
    }

    /** Sends a batch of timed rows, none of which is out of its grace. */
    private static Sim hold(Sim sim, int first, int rows) {
        Hmm hmm = sim.models.find("m").model().hmm();
        String symbol = "'" + hmm.fields().get(0).symbols().names().get(0) + "'";
        return sim.send(
                "k",
                "{'columns': {'" + hmm.fields().get(0).name() + "': " + Collections.nCopies(rows, symbol)
                        + "}, 'times': "
                        + IntStream.range(first, first + rows).boxed().toList() + "}");
    }

    @ParameterizedTest
    @ValueSource(ints = {255, 256, 1000})
    void aForecastByAMatrixPowerIsTheOneByStepping(int steps) {
        Random random = new Random(1);
        Hmm dense = RandomModels.standard("categorical", 70);
        double[][] slow = RandomModels.rows(70, () -> RandomModels.distribution(70, 0, random));
        for (int from = 0; from < slow.length; from++) {
            double[] row = slow[from];
            int own = from;
            Arrays.setAll(row, to -> 0.002 * row[to] + (to == own ? 0.998 : 0));
        }
        Hmm hmm = Hmm.of(dense.states(), dense.start(), slow, dense.features());
        Decoder decoder = hmm.decoder();
        decoder.observe(new double[] {0}, 0, 0);
        Forecast forecast = new Forecast(hmm, steps, true);
        assertThat(forecast.work()).isEqualTo(70 * 70);
        assertThat(forecast.of(decoder, 8).names())
                .isEqualTo(decoder.forecast(steps, 8).names());
        assertThat(forecast.of(decoder, 8).values())
                .containsExactly(decoder.forecast(steps, 8).values(), within(1e-12));
    }

    @Test
    void heldEventsEachGetTheirLongForecast() {
        Sim sim = hold(new Sim(1, model(512, "forecast: 1000\ngrace: 1m")), 0, 2500)
                .pass(61_000);
        assertThat(sim.all(Result.Belief.class)).hasSize(2500).allMatch(belief -> belief.forecast() != null);
    }

    @Test
    void heldEventsShareABeliefOnceTheirForecastsAreTooMuchWork() {
        Sim sim = hold(new Sim(1, model(200, "forecast: 1000\ngrace: 1m\nlearn: true")), 0, 2500)
                .pass(61_000);
        List<Result.Belief> beliefs = sim.all(Result.Belief.class);
        assertThat(beliefs).hasSize(100);
        assertThat(beliefs.stream().mapToInt(Result.Belief::count).sum()).isEqualTo(2500);
    }

    @Test
    void noMoreEventsAreHeldThanABatchMayHave() {
        Model model = model(1100, "grace: 1m");
        int most = model.definition().mostRows();
        Sim sim = hold(new Sim(1, model), 0, most);
        assertThat(sim.results).isEmpty();
        assertThat(hold(sim, most, 5).last(Result.Belief.class).count()).isEqualTo(5);
    }

    @Test
    void aBatchIsRefusedIfItsMissingValuesNeedTooManyFactorisations() {
        List<String> fields = RandomModels.names("f", 200);
        Hmm plain = RandomModels.standard("categorical", 2);
        double[][] unit = MatrixUtils.createRealIdentityMatrix(200).getData();
        Feature wide = Feature.of(
                "gaussian", fields, Map.of("means", new double[2][200], "covariances", new double[][][] {unit, unit}));
        Hmm hmm = Hmm.of(plain.states(), plain.start(), plain.transitions(), List.of(wide));
        IntFunction<String> batch = patterns -> IntStream.range(0, 200)
                .mapToObj(field -> "'" + fields.get(field) + "': "
                        + IntStream.range(0, 1000)
                                .mapToObj(row -> row % patterns == field ? null : 1)
                                .toList())
                .collect(Collectors.joining(",", "{'columns': {", "}}"));
        Sim sim = new Sim(1, RandomModels.model("m", hmm))
                .send("k", batch.apply(200))
                .send("k", batch.apply(2));
        assertThat(sim.reasons()).containsExactly(Reason.TOO_LARGE);
        assertThat(sim.last(Result.Belief.class).count()).isEqualTo(1000);
    }

    @Test
    void aFailedFitIsReportedAndTheLastGoodOneServes() {
        Sim sim = new Sim(1, ModelFiles.parse("""
                name: m
                kind: hmm
                states: [only]
                start: [1]
                transitions: [[1]]
                features: [{type: gaussian, fields: [x, y], means: [[0, 0]], covariances: [[[1, 0.999999999999999], [0.999999999999999, 1]]]}]
                learn: {step: 0.5, batch: 16}
                """));
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            double value = 50 * random.nextGaussian();
            sim.send("k", new Event(Event.NO_TIME, null, null, Values.of(Map.of("x", value, "y", value))));
        }
        assertThat(sim.partitions.get(0).failedFits).isPositive();
        assertThat(sim.all(Result.Belief.class)).hasSize(2000).allMatch(belief -> Double.isFinite(belief.surprise()));
    }
}
