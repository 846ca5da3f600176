package dev.trellis.hmm;

import dev.trellis.internal.Internal;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.hmm.Expectations;
import dev.trellis.internal.statistics.CompoundStatistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Learns an HMM whose features and number of states are given, from a start model or from nothing. {@code Trainer} chooses
 * those too.
 *
 * <p>It smooths, so that what the data never showed stays possible, and keeps each variance above its sensor's resolution.
 */
public final class Training {
    /** Restarts are tried on no more events than this, and only the best goes on to all of them. */
    private static final int SAMPLE_EVENTS = 40_000;

    private static final int SAMPLE_STRETCH = 1000;

    /** Every restart gets the first number of updates, and the best few get the second as well. */
    private static final int FIRST_UPDATES = 15;

    private static final int FURTHER_UPDATES = 45;
    private static final int FINALISTS = 3;

    /** The gain for each event at which a restart has shown where it leads. */
    private static final double TRIAL_GAIN = 3e-6;

    /** A state with fewer events than this has collapsed onto a few wild readings, or is empty. */
    private static final double FEWEST_EVENTS = 3;

    /** Outliers while a first guess is still far off: only what it all but rules out is left aside. */
    @Internal
    public static final double HARDLY_ANY = 1e-300;

    private final List<ObservationSequence> sequences;
    private final ForkJoinPool threads;
    private final double[] floors;
    private final boolean smooths;
    private final BaumWelch all;
    private final long labelled;

    /** Takes at least one sequence. */
    public Training(List<ObservationSequence> sequences, ForkJoinPool threads) {
        this(sequences, threads, resolutionFloors(sequences), true);
    }

    private Training(List<ObservationSequence> sequences, ForkJoinPool threads, double[] floors, boolean smooths) {
        this.sequences = sequences;
        this.threads = threads;
        this.floors = floors;
        this.smooths = smooths;
        all = new BaumWelch(sequences, threads, floors);
        labelled = sequences.stream()
                .flatMapToInt(ObservationSequence::labels)
                .filter(label -> label != ObservationSequence.UNLABELLED)
                .count();
    }

    /** Training by bare maximum likelihood, with no smoothing. */
    public static Training plain(List<ObservationSequence> sequences, ForkJoinPool threads) {
        return new Training(sequences, threads, BaumWelch.plainFloors(sequences), false);
    }

    private static double[] resolutionFloors(List<ObservationSequence> sequences) {
        Field any = new Field("", Field.Kind.NUMBER, Symbols.NONE);
        return IntStream.range(0, sequences.get(0).width())
                .mapToObj(field -> ObservationSequence.sample(sequences, any, field))
                .mapToDouble(sample -> sample.size() == 0 ? 1 : sample.floor())
                .toArray();
    }

    public long events() {
        return all.events();
    }

    /** Whether any event has a label. */
    public boolean hasLabels() {
        return labelled > 0;
    }

    public List<ObservationSequence> sequences() {
        return sequences;
    }

    /** A field's least variance. */
    @Internal
    public double floor(int field) {
        return floors[field];
    }

    /** The same training on other events. It smooths, because they may lack a symbol that these have. */
    @Internal
    public Training on(List<ObservationSequence> others) {
        return new Training(others, threads, floors, true);
    }

    /** The Bayesian information criterion. Lower is better. */
    public double bic(BaumWelch.Fit fit) {
        return fit.hmm().parameters() * Math.log((double) events()) - 2 * fit.logLikelihood();
    }

    /** Whether every state of a fit has enough events to stand for something. */
    @Internal
    public static boolean isSound(BaumWelch.Fit fit) {
        return Arrays.stream(fit.occupancy()).allMatch(events -> events >= FEWEST_EVENTS);
    }

    /** Carries on from a model. Its states keep their names, and its zeros stay zero. */
    public BaumWelch.Fit from(Hmm start, BaumWelch.Stop stop, BaumWelch.Listener listener) {
        return all.fit(start, smooths ? prior(start) : null, stop, listener);
    }

    /** Carries on from a model that was learned for a shape, smoothing towards that shape's first guess. */
    @Internal
    public BaumWelch.Fit from(Hmm start, HmmSpec spec, BaumWelch.Stop stop, BaumWelch.Listener listener) {
        Hmm pooled = spec.mixed(spec.pooled(start.states()), new SplittableRandom(0));
        // No rates are even, so they are smoothed towards the start's.
        Hmm towards = start.dynamics().isContinuous()
                ? pooled.with(pooled.start(), start.dynamics(), pooled.features())
                : pooled;
        return all.fit(start, smooths ? prior(towards) : null, stop, listener);
    }

    /** Made-up moves and events, so that what was never counted stays possible. */
    private CompoundStatistics prior(Hmm towards) {
        return Expectations.prior(towards, hasLabels() ? towards.size() : 1, Training::priorEvents);
    }

    /** A whole event of the overall distribution would swamp a narrow state's variance, or a rare state's rate. */
    @Internal
    public static double priorEvents(Density density) {
        Density.Summary summary = density.summary();
        if (summary == null) {
            return 1;
        }
        boolean counts = density.fields().get(0).kind() == Field.Kind.COUNT;
        return counts
                ? 0.01
                        / (1
                                + Arrays.stream(summary.means())
                                        .flatMapToDouble(Arrays::stream)
                                        .max()
                                        .orElse(0))
                : 1e-6;
    }

    /** Tries several seeded starts and carries on from the best. Labels are indexes into the states. */
    public BaumWelch.Fit fromNothing(
            HmmSpec spec,
            List<String> states,
            int restarts,
            long seed,
            BaumWelch.Stop stop,
            BaumWelch.Listener listener) {
        return from(sample(spec).bestStart(spec, states, restarts, seed), spec, stop, listener);
    }

    /** The best of several starts, each taken far enough to tell. */
    @Internal
    public Hmm bestStart(HmmSpec spec, List<String> states, int restarts, long seed) {
        Hmm pooled = spec.pooled(states);
        FirstLabels labels = new FirstLabels(sequences, pooled.fields(), spec.leftToRight());
        boolean settled = (labelled == events() || states.size() == 1) && spec.components() == 1;
        List<BaumWelch.Fit> first =
                bestFirst(IntStream.range(0, settled ? 1 : restarts).boxed().toList(), restart -> {
                    RandomGenerator random = new SplittableRandom(seed * 1000 + restart);
                    return trial(
                            spec.mixed(fitted(pooled, labels.guess(states.size(), restart, random)), random),
                            spec,
                            FIRST_UPDATES);
                });
        return bestFirst(
                        first.subList(0, Math.min(FINALISTS, first.size())),
                        fit -> trial(fit.hmm(), spec, FURTHER_UPDATES))
                .get(0)
                .hmm();
    }

    private <T> List<BaumWelch.Fit> bestFirst(List<T> starts, Function<T, BaumWelch.Fit> run) {
        return starts.stream().map(start -> threads.submit(() -> run.apply(start))).toList().stream()
                .map(ForkJoinTask::join)
                .sorted(Comparator.comparing((BaumWelch.Fit fit) -> smooths && !isSound(fit))
                        .thenComparingDouble(fit -> -fit.logLikelihood()))
                .toList();
    }

    private BaumWelch.Fit trial(Hmm start, HmmSpec spec, int updates) {
        return from(start, spec, new BaumWelch.Stop(updates, TRIAL_GAIN * events()), BaumWelch.Listener.NONE);
    }

    /** The model that some guessed labels give. The updates after the first set wild readings aside and settle the shapes. */
    private Hmm fitted(Hmm pooled, List<ObservationSequence> guessed) {
        BaumWelch pinned = new BaumWelch(guessed, threads, floors);
        CompoundStatistics prior = Expectations.prior(pooled, pooled.size(), Training::priorEvents);
        Hmm hmm = pinned.step(pooled.withOutliers(Math.min(pooled.outliers(), HARDLY_ANY)), prior)
                .withOutliers(pooled.outliers());
        return pinned.step(pinned.step(hmm, prior), prior);
    }

    /** The same training on stretches from all over the data, or on whole sequences for a model that only moves on. */
    @Internal
    public Training sample(HmmSpec spec) {
        if (events() <= SAMPLE_EVENTS) {
            return this;
        }
        List<ObservationSequence> sample = new ArrayList<>();
        int stretch = spec.leftToRight() ? Integer.MAX_VALUE / 2 : SAMPLE_STRETCH;
        double credit = Math.min(stretch, sequences.get(0).length());
        for (ObservationSequence sequence : sequences) {
            for (int from = 0; from < sequence.length(); from += stretch) {
                int length = Math.min(stretch, sequence.length() - from);
                credit += (double) length * SAMPLE_EVENTS / events();
                if (credit >= length) {
                    credit -= length;
                    sample.add(sequence.part(from, from + length));
                }
            }
        }
        return on(sample);
    }
}
