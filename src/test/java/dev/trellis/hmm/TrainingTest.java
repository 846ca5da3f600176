package dev.trellis.hmm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.feature.Feature;
import dev.trellis.internal.family.Gaussian;
import dev.trellis.internal.family.Sample;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class TrainingTest {
    private static final BaumWelch.Stop TEN = new BaumWelch.Stop(10, 0);
    private static final ForkJoinPool THREADS = ForkJoinPool.commonPool();

    private static Hmm fromNothing(boolean correlated, int states, ObservationSequence events) {
        List<Field> fields = Field.all(RandomModels.names("x", events.width()), Field.Kind.NUMBER);
        Gaussian guess = Gaussian.guess(
                IntStream.range(0, fields.size())
                        .mapToObj(i -> new Sample(fields.get(i), events.values(i)))
                        .toList(),
                correlated);
        BaumWelch.Fit fit = Training.plain(List.of(events), THREADS)
                .fromNothing(
                        new HmmSpec(List.of(new Feature(guess, 1)), 1, false, 0),
                        RandomModels.names("s", states),
                        4,
                        1,
                        new BaumWelch.Stop(50, 1e-6),
                        BaumWelch.Listener.NONE);
        assertThat(fit.logLikelihood()).isFinite();
        return reloaded(fit.hmm());
    }

    private static Hmm reloaded(Hmm hmm) {
        return ModelFiles.parse(
                        new String(RandomModels.model("m", hmm).document().toYaml(), UTF_8))
                .hmm();
    }

    private static ObservationSequence block(int width, double... values) {
        ObservationSequence block = new ObservationSequence(width);
        IntStream.range(0, values.length / width)
                .forEach(i -> block.add(
                        Arrays.copyOfRange(values, i * width, (i + 1) * width), ObservationSequence.UNLABELLED));
        return block;
    }

    @ParameterizedTest
    @MethodSource("dev.trellis.hmm.DecoderTest#seeds")
    void theLikelihoodNeverFallsAndZerosStayZero(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        Hmm start = Reference.randomModel(new int[] {2, 3, 5, 24}[seed % 4], random);
        List<ObservationSequence> sequences = Stream.generate(
                        () -> RandomModels.block(start, Reference.randomEvents(start, 80, random)))
                .limit(4)
                .toList();
        DoubleArrayList curve = new DoubleArrayList();
        Hmm fitted = reloaded(new BaumWelch(sequences, THREADS)
                .fit(start, null, TEN, (updates, logLikelihood) -> curve.add(logLikelihood))
                .hmm());
        assertThat(curve.size()).isEqualTo(11);
        IntStream.range(1, 11)
                .forEach(i -> assertThat(curve.getDouble(i)).isGreaterThan(curve.getDouble(i - 1) - 1e-5));
        IntStream.range(0, start.size() * start.size())
                .filter(cell -> start.transitions()[cell / start.size()][cell % start.size()] == 0)
                .forEach(cell -> assertThat(fitted.transitions()[cell / start.size()][cell % start.size()])
                        .isZero());
    }

    @Test
    void oneUpdateOfTheTransitionsMatchesEnumeration() {
        Hmm hmm = RandomModels.standard("categorical", 3);
        double[] rows = RandomModels.events(hmm, 7, 1);
        Reference reference = new Reference(hmm, rows);
        double[][] moves = new double[3][3];
        reference
                .everyPath()
                .forEach(path -> IntStream.range(1, 7)
                        .forEach(t -> moves[path[t - 1]][path[t]] += Math.exp(reference.logProbability(path))));
        Stream.of(moves).forEach(Probabilities::normalise);
        double[][] fitted = new BaumWelch(List.of(RandomModels.block(hmm, rows)), THREADS)
                .step(hmm, null)
                .transitions();
        IntStream.range(0, 3).forEach(from -> assertThat(fitted[from]).containsExactly(moves[from], within(1e-12)));
    }

    @Test
    void aLongSequenceIsSmoothedAcrossCheckpointsAndThroughUnderflow() {
        Hmm hmm = Samples.two(1, "").hmm();
        double[] rows =
                IntStream.range(0, 140_001).mapToDouble(t -> t < 70_000 ? 0 : 1).toArray();
        DoubleSummaryStatistics second = new DoubleSummaryStatistics();
        new Smoother(hmm)
                .smooth(RandomModels.block(hmm, rows), (index, probabilities) -> second.accept(probabilities[1]));
        assertThat(second.getCount()).isEqualTo(rows.length);
        assertThat(new double[] {second.getMin(), second.getMax()})
                .containsExactly(new double[] {0.8, 0.8}, within(1e-5));
    }

    @Test
    void aStateThatNoDataReachesKeepsItsParameters() {
        Hmm start = ModelFiles.parse(
                        "{name: m, kind: hmm, states: [used, far], start: [1, 0], transitions: [[1, 0], [0.3, 0.7]],"
                                + " features: [{type: gaussian, fields: [x], means: [[0], [9]], variances: [[1], [2]]}]}")
                .hmm();
        Hmm fitted = reloaded(new BaumWelch(List.of(block(1, 1, 2, 3)), THREADS)
                .fit(start, TEN)
                .hmm());
        assertThat(fitted.states()).containsExactly("used", "far");
        assertThat(fitted.transitions()[1]).containsExactly(0.3, 0.7);
        assertThat(fitted.features().get(0).table("means")).isDeepEqualTo(new double[][] {{2}, {9}});
    }

    @Test
    void degenerateDataGivesFiniteScores() {
        assertThat(fromNothing(true, 1, block(2, 1, 2, 2, 4, 3, 6, 4, 8)).size())
                .isEqualTo(1);
        assertThat(fromNothing(true, 2, block(2, 1, 2, 2, 4, 3, 6, 4, 8)).size())
                .isEqualTo(2);
        assertThat(fromNothing(false, 2, block(1, 0, 0, 0, 5, 5, 5))
                        .features()
                        .get(0)
                        .table("means"))
                .isDeepEqualTo(new double[][] {{0}, {5}});
        assertThat(fromNothing(false, 3, block(1, 7, 7, 7)).size()).isEqualTo(3);
    }

    private static List<Segment> decoded(boolean correlated, DoubleUnaryOperator unit) {
        double[] rows = RandomModels.events(RandomModels.standard("gaussian", 3), 400, 1);
        IntStream.range(0, 400).forEach(index -> rows[4 * index] = unit.applyAsDouble(rows[4 * index]));
        Decoder decoder = fromNothing(correlated, 3, block(4, rows)).decoder();
        IntStream.range(0, 400).forEach(index -> decoder.observe(rows, 4 * index, index));
        return decoder.finish();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void unitsChangeNoDecodedState(boolean correlated) {
        assertThat(decoded(correlated, x -> x))
                .hasSizeGreaterThan(20)
                .isEqualTo(decoded(correlated, x -> x * 1e-9))
                .isEqualTo(decoded(correlated, x -> x + 1e8));
    }

    @Test
    void theNumberOfThreadsChangesNoBit() {
        Hmm hmm = RandomModels.standard("gaussian", 3);
        List<ObservationSequence> sequences = LongStream.range(0, 30)
                .mapToObj(seed -> RandomModels.block(hmm, RandomModels.events(hmm, 1000, seed)))
                .toList();
        assertThat(Stream.of(1, 3)
                        .map(ForkJoinPool::new)
                        .map(pool -> RandomModels.model("m", new BaumWelch(sequences, pool).step(hmm, null))
                                .version())
                        .distinct())
                .hasSize(1);
    }
}
