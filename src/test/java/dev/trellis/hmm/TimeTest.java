package dev.trellis.hmm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.event.UserError;
import dev.trellis.support.TimedModels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hipparchus.distribution.continuous.NormalDistribution;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Gaps between events, against enumeration of every path with matrices that are computed another way. */
class TimeTest {
    private static final long CENTURY = Duration.ofDays(36_525).toMillis();
    private static final String WEAR = "transitions: [[0.9, 0.1, 0], [0, 0.8, 0.2], [0, 0, 1]]";

    static Stream<Arguments> dynamicsAndSeeds() {
        return TimedModels.dynamics()
                .flatMap(dynamics -> IntStream.range(0, 5).mapToObj(seed -> Arguments.of(dynamics, seed)));
    }

    /** By Taylor's series, scaled and squared. */
    private static RealMatrix exponential(RealMatrix generator) {
        RealMatrix term = MatrixUtils.createRealIdentityMatrix(3);
        RealMatrix sum = term;
        for (int m = 1; m < 12; m++) {
            term = term.multiply(generator).scalarMultiply(1.0 / 1024 / m);
            sum = sum.add(term);
        }
        return sum.power(1024);
    }

    private static RealMatrix into(String dynamics, Map<String, Object> before, Map<String, Object> event) {
        double seconds = ((long) event.get("time") - (long) before.get("time")) / 1000.0;
        if (dynamics.equals(TimedModels.RATES)) {
            return exponential(MatrixUtils.createRealMatrix(
                            new double[][] {{-0.3, 0.3, 0}, {0, -0.3, 0.3}, {0.1, 0.05, -0.15}})
                    .scalarMultiply(seconds));
        }
        double[][] step =
                dynamics.equals(TimedModels.BY_SHIFT) && event.get("shift").equals("night")
                        ? new double[][] {{0.5, 0.5, 0}, {0.5, 0.25, 0.25}, {0.1, 0.1, 0.8}}
                        : new double[][] {{0.8, 0.15, 0.05}, {0.1, 0.7, 0.2}, {0, 0.3, 0.7}};
        return MatrixUtils.createRealMatrix(step)
                .power(dynamics.equals(TimedModels.MOVES) ? 1 : (int) Math.max(1, Math.round(seconds)));
    }

    private static double probability(int[] path, List<RealMatrix> moves, List<Map<String, Object>> events) {
        double probability = new double[] {0.5, 0.3, 0.2}[path[0]];
        for (int t = 0; t < path.length; t++) {
            NormalDistribution level =
                    new NormalDistribution(new double[] {-1, 0, 1.5}[path[t]], Math.sqrt(path[t] == 1 ? 2 : 1));
            probability *= t == 0 ? 1 : moves.get(t - 1).getEntry(path[t - 1], path[t]);
            probability *= events.get(t).get("x") instanceof Double x ? level.density(x) : 1;
        }
        return probability;
    }

    @ParameterizedTest
    @MethodSource("dynamicsAndSeeds")
    void likelihoodPathAndSmoothingMatchEnumeration(String dynamics, int seed) {
        List<Map<String, Object>> events = TimedModels.events(6, seed);
        List<RealMatrix> moves = IntStream.range(1, 6)
                .mapToObj(t -> into(dynamics, events.get(t - 1), events.get(t)))
                .toList();
        DoubleSummaryStatistics all = new DoubleSummaryStatistics();
        double[] third = new double[3];
        for (int number = 0; number < 729; number++) {
            int[] path = Integer.toString(729 + number, 3)
                    .chars()
                    .skip(1)
                    .map(digit -> digit - '0')
                    .toArray();
            all.accept(probability(path, moves, events));
            third[path[2]] += probability(path, moves, events);
        }
        Hmm hmm = TimedModels.ofLevel(dynamics);
        assertThat(hmm.logLikelihood(events)).isCloseTo(Math.log(all.getSum()), within(1e-10));
        assertThat(probability(hmm.viterbi(events), moves, events) / all.getMax())
                .isCloseTo(1, within(1e-10));
        assertThat(hmm.smooth(events)[2])
                .containsExactly(Arrays.stream(third).map(p -> p / all.getSum()).toArray(), within(1e-10));
    }

    @ParameterizedTest
    @MethodSource("dynamicsAndSeeds")
    void aDecoderThatIsSavedAndRestoredAfterEveryEventGivesWhatTheBatchDoes(String dynamics, int seed) {
        Hmm hmm = TimedModels.model(dynamics + ", " + TimedModels.DERIVED).hmm();
        List<Map<String, Object>> events = TimedModels.events(80, seed);
        Decoder decoder = hmm.decoder();
        List<Segment> segments = new ArrayList<>();
        for (Map<String, Object> event : events) {
            decoder.observe(event);
            segments.addAll(decoder.decided());
            decoder = Decoder.restore(decoder.save(), hmm);
        }
        assertThat(decoder.logLikelihood()).isCloseTo(hmm.logLikelihood(events), within(1e-9));
        assertThat(decoder.probability(1)).isCloseTo(hmm.smooth(events)[79][1], within(1e-10));
        segments.addAll(decoder.finish());
        assertThat(segments.stream()
                        .flatMapToInt(run ->
                                LongStream.rangeClosed(run.from(), run.to()).mapToInt(index -> run.state()))
                        .toArray())
                .isEqualTo(hmm.viterbi(events));
    }

    /** Training ends where no change of a move helps, which is so only if the expected moves within gaps are right. */
    @ParameterizedTest
    @ValueSource(strings = {"transitions", "rates"})
    void trainingReachesAMaximumOfTheLikelihood(String key) {
        Hmm truth = TimedModels.ofLevel(key.equals("rates") ? TimedModels.RATES : TimedModels.STEP)
                .with(Map.of(
                        "features",
                        List.of(Map.of(
                                "type",
                                "gaussian",
                                "fields",
                                List.of("x"),
                                "means",
                                new double[][] {{-9}, {0}, {9}},
                                "variances",
                                new double[][] {{1}, {1}, {1}}))));
        Simulator simulator = new Simulator(truth, 1, 3);
        RandomGenerator random = new SplittableRandom(4);
        List<Map<String, Object>> events = Stream.generate(() -> simulator.next(0))
                .limit(2500)
                .filter(event -> random.nextInt(3) == 0)
                .map(event -> Map.<String, Object>of(
                        "time", event.time(), "x", event.values().get("x")))
                .toList();
        Hmm fit = new BaumWelch(List.of(truth.sequence(events)), ForkJoinPool.commonPool())
                .fit(truth, new BaumWelch.Stop(500, 1e-9))
                .hmm();
        double[][] moves = fit.dynamics().matrices().get(0);
        assertThat(moves[1][2]).isCloseTo(truth.dynamics().matrices().get(0)[1][2], within(0.08));
        for (double change : new double[] {-0.002, 0.002}) {
            double[][] moved =
                    Arrays.stream(moves).map(row -> Arrays.copyOf(row, 3)).toArray(double[][]::new);
            moved[1][2] += change;
            moved[1][1] -= key.equals("rates") ? 0 : change;
            assertThat(fit.with(Map.of(key, moved)).logLikelihood(events)).isLessThan(fit.logLikelihood(events));
        }
    }

    @Test
    void afterACenturyTheBeliefIsTheStationaryOne() {
        // These solve the balance equations of the two models.
        Map.of(TimedModels.STEP, new double[] {2.0 / 9, 4.0 / 9, 3.0 / 9}, TimedModels.RATES, new double[] {
                    2.0 / 11, 3.0 / 11, 6.0 / 11
                })
                .forEach((dynamics, stationary) -> {
                    Filter filter = TimedModels.ofLevel(dynamics).filter();
                    filter.observe(Map.of("time", 0, "x", 5));
                    filter.observe(new double[] {Double.NaN}, 0, CENTURY);
                    assertThat(IntStream.range(0, 3)
                                    .mapToDouble(filter::probability)
                                    .toArray())
                            .containsExactly(stationary, within(1e-12));
                    assertThat(filter.surprise()).isCloseTo(0, within(1e-12));
                });
    }

    private static Filter.Outlook outlookWhenHealthy(String keys) {
        Filter filter = TimedModels.ofLevel(keys)
                .with(Map.of("start", List.of(1, 0, 0)))
                .filter();
        filter.observe(Map.of("time", 0, "x", 0));
        return filter.outlook();
    }

    @Test
    void theOutlookGivesTheChanceOfFailingAndTheTimeUntilThen() {
        Filter.Outlook steps = outlookWhenHealthy(WEAR + ", outlook: {states: [c], within: 2}");
        assertThat(steps.probability()).isCloseTo(0.02, within(1e-14));
        assertThat(steps.expected()).isCloseTo(15, within(1e-11));
        assertThat(outlookWhenHealthy(WEAR + ", step: 1m, outlook: {states: [c], within: 2m}")
                        .expected())
                .isCloseTo(900_000, within(1e-6));
        // Two stays at the same rate add up to an Erlang time. What follows a failure does not count.
        Filter.Outlook erlang = outlookWhenHealthy(TimedModels.RATES + ", outlook: {states: [c], within: 10s}");
        assertThat(erlang.probability()).isCloseTo(1 - 4 * Math.exp(-3), within(1e-13));
        assertThat(erlang.expected()).isCloseTo(2000 / 0.3, within(1e-8));
        assertThat(outlookWhenHealthy(
                        "transitions: [[0.5, 0.25, 0.25], [0, 1, 0], [0, 0, 1]], outlook: {states: [c], within: 1}"))
                .isEqualTo(new Filter.Outlook(0.25, null));
    }

    @ParameterizedTest
    @ValueSource(strings = {TimedModels.STEP, TimedModels.RATES, TimedModels.BY_SHIFT})
    void onlineLearningOfGapsIsRefusedOnLoading(String dynamics) {
        assertThatThrownBy(() -> TimedModels.model(dynamics + ", learn: {}, features: [" + TimedModels.LEVEL + "]"))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("learn");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {WEAR + ", step: 1d", "rates: [[0, 0.10536051565782628, 0], [0, 0, 0.2], [0, 0, 0]], per: 1d"})
    void survivingACenturyIsUnlikelyButNotImpossible(String wear) {
        Hmm hmm = TimedModels.model(
                        wear
                                + ", features: [{type: categorical, fields: [x], symbols: [new, old, dead], probabilities: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}]")
                .hmm();
        List<Map<String, Object>> events = List.of(Map.of("time", 0, "x", "new"), Map.of("time", CENTURY, "x", "new"));
        assertThat(hmm.logLikelihood(events)).isCloseTo(Math.log(0.5) + 36_525 * Math.log(0.9), within(1e-7));
        assertThat(hmm.viterbi(events)).containsExactly(0, 0);
        assertThat(hmm.smooth(events)[1]).containsExactly(1, 0, 0);
        assertThat(hmm.fit(events).logLikelihood(events)).isGreaterThanOrEqualTo(hmm.logLikelihood(events));
    }
}
