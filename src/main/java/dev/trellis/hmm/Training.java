package dev.trellis.hmm;

import static java.util.Objects.requireNonNull;

import dev.trellis.feature.Gaussian;
import dev.trellis.feature.Mixture;
import dev.trellis.feature.Poisson;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.RunningMoments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Learns an HMM from a start model or from nothing, with smoothing where there are labels. */
public final class Training {
    /** Restarts are tried on no more events than this, and only the best goes on to all of them. */
    private static final int SAMPLE_EVENTS = 40_000;

    private static final int SAMPLE_STRETCH = 1000;
    private static final BaumWelch.Stop TRIAL = new BaumWelch.Stop(60, 1e-3);
    private static final double STICKY = 0.8;

    private final List<ObservationSequence> sequences;
    private final ForkJoinPool threads;
    private final BaumWelch all;
    private final long labelled;

    public Training(List<ObservationSequence> sequences, ForkJoinPool threads) {
        this.sequences = sequences;
        this.threads = threads;
        all = new BaumWelch(sequences, threads);
        labelled = sequences.stream()
                .mapToLong(sequence -> sequence.labels()
                        .filter(label -> label != ObservationSequence.UNLABELLED)
                        .count())
                .sum();
    }

    public long events() {
        return all.events();
    }

    /** The Bayesian information criterion. Lower is better. */
    public double bic(BaumWelch.Fit fit) {
        return fit.hmm().parameters() * Math.log((double) events()) - 2 * fit.logLikelihood();
    }

    /** Carries on from a model. Its states keep their names, and its zeros stay zero. */
    public BaumWelch.Fit from(Hmm start, BaumWelch.Stop stop, BaumWelch.Listener listener) {
        return all.fit(start, labelled > 0 ? smoothing(start) : null, stop, listener);
    }

    /** One made-up move to each state and one made-up event in each, so that what was never counted stays possible. */
    private static CompoundStatistics smoothing(Hmm towards) {
        return Expectations.prior(towards, towards.size(), feature -> {
            if (feature instanceof Poisson poisson) {
                // Just enough to keep a rate above zero. A whole event at the overall rate would swamp a rare state's.
                return 0.01
                        / (1
                                + Arrays.stream(poisson.rates())
                                        .flatMapToDouble(Arrays::stream)
                                        .max()
                                        .orElse(0));
            }
            return feature instanceof Gaussian || feature instanceof Mixture ? 0 : 1;
        });
    }

    /** Tries several seeded starts and carries on from the best. Labels are indexes into the states. */
    public BaumWelch.Fit fromNothing(
            HmmSpec blueprint,
            List<String> states,
            int restarts,
            long seed,
            BaumWelch.Stop stop,
            BaumWelch.Listener listener) {
        Hmm pooled = pooled(blueprint, states);
        CompoundStatistics smoothing = smoothing(pooled);
        List<ObservationSequence> sample = sample();
        BaumWelch trials = new BaumWelch(sample, threads);
        BaumWelch.Fit best = null;
        for (int restart = 0;
                restart < (labelled == events() && blueprint.components() == 1 ? 1 : restarts);
                restart++) {
            RandomGenerator random = new SplittableRandom(seed * 1000 + restart);
            Hmm start = blueprint.mixed(
                    new BaumWelch(guessed(sample, pooled, restart, random), threads).step(pooled, smoothing), random);
            // A sample may lack a symbol, which must not become impossible before the rest of the data is seen.
            BaumWelch.Fit fit = trials.fit(
                    start,
                    labelled > 0 || trials.events() < events() ? prior(blueprint, pooled) : null,
                    TRIAL,
                    listener);
            best = best == null || fit.logLikelihood() > best.logLikelihood() ? fit : best;
        }
        return all.fit(requireNonNull(best).hmm(), labelled > 0 ? prior(blueprint, pooled) : null, stop, listener);
    }

    private static CompoundStatistics prior(HmmSpec blueprint, Hmm pooled) {
        return smoothing(blueprint.mixed(pooled, new SplittableRandom(0)));
    }

    /** The model in which every state has the distribution of all the data. */
    private Hmm pooled(HmmSpec blueprint, List<String> states) {
        List<ObservationSequence> unlabelled = sequences.stream()
                .map(sequence -> sequence.withLabels(new int[0]))
                .toList();
        BaumWelch plain = new BaumWelch(unlabelled, threads);
        // Twice: the first finds the means, about which the second takes exact variances.
        Hmm one = plain.step(plain.step(blueprint.blank(List.of("all")), null), null);
        Hmm blank = blueprint.blank(states);
        CompoundStatistics everyState = Expectations.empty(blank);
        List<double[]> from = Expectations.prior(one, 0, feature -> 1).tables();
        List<double[]> to = everyState.tables();
        // Past the start and the moves, both have the same tables. Each state gets the one state's column.
        for (int table = 2; table < from.size(); table++) {
            Arrays.fill(to.get(table + states.size() - 1), from.get(table)[0]);
        }
        return Expectations.fit(blank, everyState, plain.spread());
    }

    /** Stretches from all over the data. */
    private List<ObservationSequence> sample() {
        if (events() <= SAMPLE_EVENTS) {
            return sequences;
        }
        List<ObservationSequence> sample = new ArrayList<>();
        double credit = SAMPLE_STRETCH;
        for (ObservationSequence sequence : sequences) {
            for (int from = 0; from < sequence.length(); from += SAMPLE_STRETCH) {
                int length = Math.min(SAMPLE_STRETCH, sequence.length() - from);
                credit += (double) length * SAMPLE_EVENTS / events();
                if (credit >= length) {
                    credit -= length;
                    sample.add(sequence.part(from, from + length));
                }
            }
        }
        return sample;
    }

    /** The sample with a first guess at each event's state. */
    private static List<ObservationSequence> guessed(
            List<ObservationSequence> sample, Hmm pooled, int restart, RandomGenerator random) {
        int[] given = sample.stream().flatMapToInt(ObservationSequence::labels).toArray();
        int[] numeric = IntStream.range(0, pooled.fields().size())
                .filter(field -> pooled.fields().get(field).numeric())
                .toArray();
        int[] guesses = numeric.length > 0
                ? KMeans.cluster(standardised(sample, numeric), given, pooled.size(), random)
                : bySymbol(sample, given, pooled.size(), restart % 2 == 0 ? STICKY : 0, random);
        List<ObservationSequence> guessed = new ArrayList<>();
        int at = 0;
        for (ObservationSequence block : sample) {
            guessed.add(block.withLabels(Arrays.copyOfRange(guesses, at, at + block.length())));
            at += block.length();
        }
        return guessed;
    }

    private static double[][] standardised(List<ObservationSequence> sample, int[] fields) {
        double[][] points = sample.stream()
                .flatMap(block -> IntStream.range(0, block.length())
                        .mapToObj(index -> Arrays.stream(fields)
                                .mapToDouble(field -> block.value(index, field))
                                .toArray()))
                .toArray(double[][]::new);
        RunningMoments moments = BaumWelch.moments(sample);
        for (int d = 0; d < fields.length; d++) {
            double deviation = Math.sqrt(moments.variance(fields[d]));
            for (double[] point : points) {
                point[d] = deviation > 0 ? (point[d] - moments.mean(fields[d])) / deviation : 0;
            }
        }
        return points;
    }

    /** With no numbers to cluster, each symbol leans towards a random one of the states that no label names. */
    private static int[] bySymbol(
            List<ObservationSequence> sample, int[] given, int states, double sticky, RandomGenerator random) {
        Set<Integer> named = Arrays.stream(given).boxed().collect(Collectors.toSet());
        int[] free = IntStream.range(0, states)
                .filter(state -> !named.contains(state))
                .toArray();
        double[] symbols = sample.stream()
                .flatMapToDouble(
                        block -> IntStream.range(0, block.length()).mapToDouble(index -> block.value(index, 0)))
                .toArray();
        Map<Double, Integer> leanings = new HashMap<>();
        int[] guesses = given.clone();
        for (int i = 0, last = 0; i < guesses.length && free.length > 0; i++) {
            if (random.nextDouble() >= sticky) {
                last = random.nextInt(4) == 0
                        ? random.nextInt(free.length)
                        : leanings.computeIfAbsent(symbols[i], symbol -> random.nextInt(free.length));
            }
            guesses[i] = guesses[i] == ObservationSequence.UNLABELLED ? free[last] : guesses[i];
        }
        return guesses;
    }
}
