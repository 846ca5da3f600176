package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.trellis.internal.Limits;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.RandomModels;
import dev.trellis.support.Samples;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The build runs this on the vector kernels and again on the scalar ones. */
class DecoderTest {
    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    private static int[] path(List<Segment> segments) {
        IntArrayList path = new IntArrayList();
        for (Segment segment : segments) {
            assertThat(segment.from()).isEqualTo(path.size());
            LongStream.rangeClosed(segment.from(), segment.to()).forEach(index -> path.add(segment.state()));
        }
        return path.toIntArray();
    }

    private static Decoder after(Hmm hmm, String symbols) {
        Decoder decoder = hmm.decoder();
        symbols.chars()
                .forEach(symbol -> decoder.observe(
                        Collections.singletonMap("x", symbol == '?' ? null : Character.toString(symbol))));
        return decoder;
    }

    private static Decoder after(Hmm hmm, double[] rows, long maxLag) {
        Decoder decoder = hmm.decoder();
        decoder.setMaxLag(maxLag);
        for (int at = 0; at < rows.length; at += hmm.fields().size()) {
            assertThat(decoder.observe(rows, at, at)).isTrue();
        }
        return decoder;
    }

    @Test
    void theThreeBoxesOfLiHang() {
        Decoder decoder = ModelFiles.read(Path.of("examples/boxes.yaml")).hmm().decoder();
        Stream.of("red", "white", "red").forEach(colour -> decoder.observe(Map.of("colour", colour)));
        assertThat(Math.exp(decoder.logLikelihood())).isCloseTo(0.130218, within(1e-12));
        assertThat(Math.exp(decoder.pathLogProbability())).isCloseTo(0.0147, within(1e-12));
        assertThat(path(decoder.finish())).containsExactly(2, 2, 2);
    }

    @Test
    void aLongSequenceDoesNotUnderflow() {
        Decoder decoder = after(Samples.two("").hmm(), "b".repeat(10_000));
        assertThat(decoder.logLikelihood()).isCloseTo(-3244.720231, within(1e-6));
        assertThat(path(decoder.finish())).hasSize(10_000).containsOnly(1);
    }

    @Test
    void aStateFarBeyondADoubleComesBack() {
        Decoder decoder = after(Samples.two(1, "").hmm(), "a".repeat(600) + "b".repeat(601));
        assertThat(decoder.probability(1)).isCloseTo(0.8, within(1e-10));
        assertThat(path(decoder.finish())).hasSize(1201).containsOnly(1);
    }

    @Test
    void aMissingFieldStillTakesAStep() {
        Decoder decoder = after(Samples.two("").hmm(), "a?a");
        assertThat(decoder.logLikelihood()).isCloseTo(-1.178955, within(1e-6));
        assertThat(decoder.probability(0)).isCloseTo(0.899870, within(1e-6));
    }

    @Test
    void aDensityMayExceedOne() {
        Decoder decoder = ModelFiles.parse(
                        "{name: n, kind: hmm, states: [s], start: [1], transitions: [[1]], features: [{type: gaussian, fields: [x], means: [[5]], variances: [[1e-6]]}]}")
                .hmm()
                .decoder();
        decoder.observe(Map.of("x", 5));
        assertThat(decoder.logLikelihood()).isCloseTo(5.988817, within(1e-6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void filterViterbiAndSmootherMatchEnumeration(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        Hmm hmm = Reference.randomModel(2 + seed % 3, random);
        double[] rows = Reference.randomEvents(hmm, 6, random);
        Reference reference = new Reference(hmm, rows);
        double total = reference
                .everyPath()
                .mapToDouble(reference::logProbability)
                .reduce(NEGATIVE_INFINITY, Reference::logAdd);
        double[][] posterior = new double[6][hmm.size()];
        reference
                .everyPath()
                .forEach(path -> IntStream.range(0, 6)
                        .forEach(t -> posterior[t][path[t]] += Math.exp(reference.logProbability(path) - total)));

        Decoder decoder = after(hmm, rows, Decoder.NO_MAX_LAG);
        assertThat(decoder.logLikelihood()).isCloseTo(total, within(1e-10));
        assertThat(IntStream.range(0, hmm.size())
                        .mapToDouble(decoder::probability)
                        .toArray())
                .containsExactly(posterior[5], within(1e-10));
        assertThat(reference.logProbability(path(decoder.finish())))
                .isCloseTo(
                        reference
                                .everyPath()
                                .mapToDouble(reference::logProbability)
                                .max()
                                .orElseThrow(),
                        within(1e-10));
        assertThat(new Smoother(hmm)
                        .smooth(
                                RandomModels.block(hmm, rows),
                                (t, probabilities) -> assertThat(Arrays.copyOf(probabilities, hmm.size()))
                                        .containsExactly(posterior[t], within(1e-10))))
                .isCloseTo(total, within(1e-10));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void savedAfterEveryEventItEqualsTheBatch(int seed) {
        RandomGenerator random = new SplittableRandom(seed);
        Hmm hmm = Reference.randomModel(new int[] {2, 5, 7, 19, 40, 101}[seed % 6], random);
        double[] rows = Reference.randomEvents(hmm, 300, random);
        long maxLag = seed % 5 == 0 ? seed % 4 : Decoder.NO_MAX_LAG;
        Decoder online = hmm.decoder();
        List<Segment> segments = new ArrayList<>();
        for (int at = 0; at < rows.length; at += hmm.fields().size()) {
            online.setMaxLag(maxLag);
            online.observe(rows, at, at);
            segments.addAll(online.decided());
            assertThat(online.lag()).isLessThanOrEqualTo(maxLag);
            online = Decoder.restore(online.save(), hmm);
        }
        Reference reference = new Reference(hmm, rows);
        Decoder whole = after(hmm, rows, maxLag);
        assertThat(online.logLikelihood())
                .isEqualTo(whole.logLikelihood())
                .isCloseTo(reference.total(Reference::logAdd), within(1e-8));
        assertThat(online.pathLogProbability())
                .as("forcing leaves beliefs alone")
                .isCloseTo(reference.total(Math::max), within(1e-8));
        segments.addAll(online.finish());
        assertThat(path(segments)).isEqualTo(path(whole.finish()));
        int[] best = path(after(hmm, rows, Decoder.NO_MAX_LAG).finish());
        assertThat(reference.logProbability(best)).isCloseTo(reference.total(Math::max), within(1e-8));
        assertThat(reference.logProbability(path(segments)))
                .as("the path is one that the model allows")
                .isFinite();
        segments.stream()
                .filter(Segment::exact)
                .forEach(run -> LongStream.rangeClosed(run.from(), run.to())
                        .forEach(t -> assertThat(best[(int) t]).isEqualTo(run.state())));
    }

    @Test
    void aStateIsPublishedAsSoonAsAllPathsAgree() {
        Decoder decoder = after(Samples.two("").hmm(), "a");
        assertThat(decoder.decided()).isEmpty();
        decoder.observe(Map.of("x", "a"));
        decoder.observe(Map.of("x", "a"));
        assertThat(path(decoder.decided())).containsExactly(0, 0);
    }

    @Test
    void exactnessReturnsAfterAForcedDecision() {
        Hmm hmm = Samples.two("").hmm();
        List<Segment> segments = after(
                        hmm,
                        DoubleStream.concat(
                                        IntStream.range(0, 12).mapToDouble(t -> t % 2), DoubleStream.of(new double[30]))
                                .toArray(),
                        5)
                .finish();
        assertThat(segments.get(0).exact()).isFalse();
        assertThat(segments.get(segments.size() - 1).exact()).isTrue();
    }

    @Test
    void aForcedPathJumpsOnlyWhenNoOtherIsLeft() {
        Hmm hmm = ModelFiles.parse(
                        "{name: m, kind: hmm, states: [s0, s1], start: [0.5, 0.5], transitions: [[1, 0], [0, 1]],"
                                + " features: [{type: categorical, fields: [x], symbols: [a, b], probabilities: [[1, 0], [0.5, 0.5]]}]}")
                .hmm();
        assertThat(path(after(hmm, new double[] {0, 0, 0, 1, 0}, 1).finish())).containsExactly(0, 0, 0, 1, 1);
    }

    @Test
    void pathsThatNeverMergeStayUnderTheCap() {
        Hmm hmm = Samples.two(0, "").hmm();
        Decoder decoder = after(hmm, RandomModels.events(hmm, Limits.UNDECIDED_RUNS / 2 - 1, 1), Decoder.NO_MAX_LAG);
        assertThat(decoder.decided()).isEmpty();
        assertThat(decoder.save().length + Limits.HELD_BYTES).isLessThan(Limits.RECORD_BYTES);
        Stream.of("a", "b", "a").forEach(symbol -> decoder.observe(Map.of("x", symbol)));
        assertThat(decoder.decided()).isNotEmpty().noneMatch(Segment::exact);
    }

    @Test
    void aStateThatUnderflowedIsStillThereForTheNextModel() {
        String model =
                "{name: m, kind: hmm, states: [s0, s1], start: [0.5, 0.5], transitions: %s, features: [{type: gaussian, fields: [x], means: [[0], [100]], variances: [[1], [1]]}]}";
        Decoder decoder = ModelFiles.parse(model.replace("%s", "[[0.5, 0.5], [0.5, 0.5]]"))
                .hmm()
                .decoder();
        decoder.observe(Map.of("x", 0));
        decoder.moveTo(new Workspace(
                ModelFiles.parse(model.replace("%s", "[[1, 0], [0, 1]]")).hmm()));
        decoder.observe(Map.of("x", 100));
        assertThat(decoder.probability(1)).isCloseTo(0.5, within(1e-9));
    }

    @Test
    void aForecastIsTheBeliefTimesThePowerOfTheMatrix() {
        assertThat(after(Samples.two("").hmm(), "a").forecast(3, 2).of("s0"))
                .isCloseTo(0.5 + 0.3 * Math.pow(0.8, 3), within(1e-12));
    }

    /** With every move possible the matrix is dense, and Viterbi leaves out the sources that cannot win. */
    @ParameterizedTest
    @CsvSource({"64, categorical", "64, gaussian", "256, categorical", "256, gaussian"})
    void prunedViterbiOnALargeDenseMatrixMatchesTheReference(int size, String type) {
        RandomGenerator random = new SplittableRandom(size);
        Hmm hmm = Hmm.of(
                RandomModels.names("s", size),
                RandomModels.distribution(size, 0, random),
                RandomModels.rows(size, () -> RandomModels.distribution(size, 0, random)),
                List.of(RandomModels.feature(type, size, List.of("x"), random)));
        assertThat(hmm.transitions.getClass().getSimpleName()).isEqualTo("DenseTransitions");
        double[] rows = Reference.randomEvents(hmm, 60, random);
        Reference reference = new Reference(hmm, rows);
        Decoder decoder = after(hmm, rows, Decoder.NO_MAX_LAG);
        assertThat(decoder.logLikelihood()).isCloseTo(reference.total(Reference::logAdd), within(1e-9));
        assertThat(reference.logProbability(path(decoder.finish())))
                .isCloseTo(reference.total(Math::max), within(1e-9));
    }
}
