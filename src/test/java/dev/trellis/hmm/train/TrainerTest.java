package dev.trellis.hmm.train;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.distribution.continuous.TDistribution;
import org.hipparchus.random.RandomDataGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default training on made-up streams, each with one trait of real ones. */
class TrainerTest {
    private final RandomGenerator random = new SplittableRandom(7);
    private final List<Integer> truth = new ArrayList<>();

    /** One sequence of two states that each last about forty events. */
    private List<Map<String, Object>> stream(int length, IntFunction<Map<String, Object>> draw) {
        List<Map<String, Object>> events = new ArrayList<>();
        for (int i = 0, state = 0; i < length; i++, state ^= random.nextInt(40) == 0 ? 1 : 0) {
            truth.add(state);
            events.add(draw.apply(state));
        }
        return events;
    }

    private double noisy(double mean, double deviation) {
        return mean + deviation * random.nextGaussian();
    }

    /** The states come out in ascending order, so they need no matching. */
    private double accuracy(Hmm hmm, List<Map<String, Object>> events) {
        int[] path = hmm.viterbi(events);
        return IntStream.range(0, path.length)
                        .filter(i -> path[i] == truth.get(i))
                        .count()
                / (double) path.length;
    }

    @ParameterizedTest
    @ValueSource(doubles = {1e-7, 1, 1e9})
    void noStateCollapsesOntoZerosAStuckValueACoarseSensorOrOneWildReading(double unit) {
        List<Map<String, Object>> events = stream(
                1200,
                state -> Map.of(
                        "level", unit * noisy(10 + 6 * state, 2),
                        "rain", random.nextInt(3) == 0 ? unit * random.nextExponential() : 0.0,
                        "stuck", unit * (random.nextInt(6) == 0 ? 999 : noisy(-5, 1)),
                        "coarse", unit * (random.nextBoolean() ? 21.61 : 21.62)));
        events.set(300, Map.of("level", -1e6 * unit));
        Hmm hmm = new Trainer().fit(List.of(events)).hmm();
        assertThat(hmm.size()).isEqualTo(2);
        assertThat(accuracy(hmm, events)).isGreaterThan(0.97);
    }

    @Test
    void eachFieldGetsTheFamilyThatItWasDrawnFrom() {
        RandomDataGenerator samplers = new RandomDataGenerator(1);
        TrainedHmm trained = new Trainer()
                .states(2)
                .fit(List.of(stream(
                        2000,
                        state -> Map.of(
                                "level", noisy(10 + 8 * state, 2),
                                "travel", Math.ceil(samplers.nextGamma(1.5, 200 + 300 * state)) + 0.5,
                                "calls", samplers.nextPoisson(samplers.nextGamma(2, 1 + state)),
                                "returns", samplers.nextDeviate(new TDistribution(3)),
                                "wind", (noisy(350 + 30 * state, 25) + 360) % 360))));
        assertThat(trained.hmm().features())
                .extracting(Feature::type)
                .containsExactly("negativeBinomial", "gaussian", "student", "gamma", "vonMises");
    }

    @Test
    void whatWasNeverSeenStaysPossible() {
        Hmm hmm = new Trainer()
                .states(2)
                .fit(List.of(stream(
                        800, state -> Map.of("alarm", 0, "speed", Math.round(noisy(25 + 35 * state, 5 + 3 * state))))))
                .hmm();
        assertThat(hmm.viterbi(List.of(Map.of("alarm", 1, "speed", 65.5))))
                .as("a new key, in the state that no sequence began in")
                .containsExactly(1);
        assertThat(hmm.viterbi(List.of(Map.of("speed", 24), Map.of("speed", -3))))
                .containsExactly(0, 0);
    }

    @Test
    void withLabelsTenCopiesOfASensorCountAsOne() {
        List<Map<String, Object>> events = stream(6000, state -> {
            Map<String, Object> event = new HashMap<>(Map.of("label", "s" + state));
            double reading = noisy(state, 1);
            IntStream.range(0, 10).forEach(copy -> event.put("x" + copy, reading));
            return event;
        });
        Hmm hmm = new Trainer().labels("label").fit(List.of(events)).hmm();
        assertThat(hmm.features().stream().mapToDouble(Feature::weight).sum()).isBetween(0.7, 1.4);
    }

    @Test
    void leftToRightStatesComeInTheOrderOfLife() {
        double[] means = {5, 9, 1};
        List<List<Map<String, Double>>> lives = Stream.generate(() -> IntStream.range(0, 3)
                        .boxed()
                        .flatMap(stage -> Stream.generate(() -> Map.of("x", noisy(means[stage], 1)))
                                .limit(10 + random.nextInt(30)))
                        .toList())
                .limit(20)
                .toList();
        Hmm hmm = new Trainer().states(3).leftToRight().fit(lives).hmm();
        assertThat(Stream.of(hmm.features().get(0).table("means"))
                        .mapToDouble(row -> row[0])
                        .toArray())
                .containsExactly(means, within(0.3));
        assertThat(new double[] {hmm.transitions()[1][0], hmm.transitions()[2][0], hmm.transitions()[2][1]})
                .containsOnly(0);
        assertThat(Arrays.stream(hmm.start())).allMatch(probability -> probability > 0.01);
    }

    @Test
    void itSaysWhenTheRangeEndsAndItsDigitsSurviveTheFile() {
        TrainedHmm trained =
                new Trainer().states(1, 2).fit(List.of(stream(600, state -> Map.of("x", noisy(1e8 + 6 * state, 1)))));
        assertThat(trained.notes()).singleElement().asString().contains("end of the range 1..2");
        Model model = RandomModels.model("m", trained.hmm());
        String yaml = new String(model.document().toYaml(), UTF_8);
        assertThat(ModelFiles.parse(yaml).version()).isEqualTo(model.version());
        assertThat(yaml.substring(0, yaml.indexOf("features"))).doesNotContainPattern("\\d{8}");
        assertThat(trained.hmm().features().get(0).table("means")[1][0]).isCloseTo(1e8 + 6, within(0.3));
    }

    @Test
    void aPlainFitIsTheBareMaximum() {
        Hmm hmm = new Trainer()
                .plain()
                .labels("label")
                .fit(List.of(List.of(
                        Map.of("x", 1.5, "label", "a"),
                        Map.of("x", 2.5, "label", "a"),
                        Map.of("x", 7.5, "label", "b"),
                        Map.of("x", 11.5, "label", "b"))))
                .hmm();
        assertThat(hmm.start()).containsExactly(1, 0);
        assertThat(hmm.transitions()).isDeepEqualTo(new double[][] {{0.5, 0.5}, {0, 1}});
        assertThat(Stream.of(hmm.features().get(0).table("variances"))
                        .mapToDouble(row -> row[0])
                        .toArray())
                .containsExactly(new double[] {0.25, 4}, within(1e-9));
        assertThat(hmm.outliers()).isZero();
    }

    /** The same events, with times that are so far apart. */
    private static List<Map<String, Object>> timed(List<Map<String, Object>> events, LongSupplier gap) {
        AtomicLong time = new AtomicLong(1_700_000_000_000L);
        return events.stream()
                .map(event -> {
                    Map<String, Object> timed = new HashMap<>(event);
                    timed.put("time", time.addAndGet(gap.getAsLong()));
                    return timed;
                })
                .toList();
    }

    @Test
    void regularTimesGiveAStepAndIrregularOnesRates() {
        List<Map<String, Object>> events = stream(800, state -> Map.of("level", noisy(10 + 8 * state, 2)));
        Hmm regular = new Trainer()
                .states(2)
                .fit(List.of(timed(events, () -> (random.nextInt(50) == 0 ? 600_000 : 59_900) + random.nextInt(200))))
                .hmm();
        assertThat(regular.document().entries()).containsEntry("step", "1m");
        List<Map<String, Object>> irregular = timed(events, () -> 1 + (long) (60_000 * random.nextExponential()));
        Hmm continuous = new Trainer().states(2).fit(List.of(irregular)).hmm();
        assertThat(continuous.document().entries()).containsKeys("rates", "per");
        assertThat(accuracy(continuous, irregular)).isGreaterThan(0.97);
    }

    @Test
    void aCounterIsReadByItsIncreaseThroughResets() {
        AtomicLong total = new AtomicLong();
        List<Map<String, Object>> events = stream(1200, state -> {
            total.set((random.nextInt(300) == 0 ? 0 : total.get()) + Math.round(noisy(100 + 200 * state, 20)));
            return Map.of("bytes", total.get());
        });
        assertThat(accuracy(new Trainer().states(2).fit(List.of(events)).hmm(), events))
                .isGreaterThan(0.98);
    }
}
