package dev.trellis.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.event.UserError;
import dev.trellis.internal.Internal;
import dev.trellis.internal.hmm.Expectations;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.statistics.CompoundStatistics;
import dev.trellis.internal.statistics.Covariance;
import dev.trellis.internal.statistics.RunningMoments;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fits an HMM to many sequences by EM: it counts the expected starts, moves and values under the model, takes the
 * parameters that make those counts most likely, and repeats. A label pins its event's state, so this is supervised, partly supervised and
 * unsupervised training alike. The sequences are shared out in fixed portions, so the result does not depend on the
 * number of threads.
 */
public final class BaumWelch {
    private static final int PORTION_EVENTS = 5000;
    private static final int MOST_PORTIONS = 32;

    private final List<ObservationSequence> sequences;
    private final List<List<ObservationSequence>> portions = new ArrayList<>();
    private final double[] floors;
    private final long events;
    private final ForkJoinPool threads;

    /** A fitted model, its log-likelihood on the data, the updates that it took, and how many of the events each state is expected to have had. */
    public record Fit(Hmm hmm, double logLikelihood, int iterations, double[] occupancy) {}

    /**
     * When to stop.
     *
     * @param tolerance the least gain in log-likelihood that is worth another update; 0 runs them all
     */
    public record Stop(int iterations, double tolerance) {
        /** 200 updates, or a gain below 1e-7 for each of so many events. */
        public static Stop usual(long events) {
            return new Stop(200, 1e-7 * events);
        }
    }

    /** Hears the log-likelihood after each number of updates, from 0. */
    public interface Listener {
        Listener NONE = (updates, logLikelihood) -> {};

        void reached(int updates, double logLikelihood);
    }

    /** The start model gives some event probability zero. */
    public static final class Impossible extends UserError {
        private static final long serialVersionUID = 1;

        public final int sequence;
        public final int index;

        Impossible(int sequence, int index) {
            super("event " + index + " of sequence " + sequence + " is impossible under the start model");
            this.sequence = sequence;
            this.index = index;
        }
    }

    private record Counted(CompoundStatistics statistics, double logLikelihood, double[] occupancy) {}

    /** Takes at least one sequence. */
    public BaumWelch(List<ObservationSequence> sequences, ForkJoinPool threads) {
        this(sequences, threads, plainFloors(sequences));
    }

    /** Also takes each field's least variance. */
    BaumWelch(List<ObservationSequence> sequences, ForkJoinPool threads, double[] floors) {
        this.floors = floors;
        this.sequences = sequences;
        this.threads = threads;
        events = sequences.stream().mapToLong(ObservationSequence::length).sum();

        long share = Math.max(PORTION_EVENTS, events / MOST_PORTIONS);
        long filled = share;
        for (ObservationSequence sequence : sequences) {
            if (filled >= share) {
                portions.add(new ArrayList<>());
                filled = 0;
            }
            portions.get(portions.size() - 1).add(sequence);
            filled += sequence.length();
        }
    }

    /** Just enough to keep each field's variance above zero, whatever its unit. */
    static double[] plainFloors(List<ObservationSequence> sequences) {
        if (sequences.isEmpty()) {
            throw new UserError("there are no events to train on");
        }
        int width = sequences.get(0).width();
        RunningMoments moments = new RunningMoments(width);
        double[] values = new double[Kernels.padded(width)];
        for (ObservationSequence sequence : sequences) {
            for (int index = 0; index < sequence.length(); index++) {
                System.arraycopy(sequence.rows(), index * width, values, 0, width);
                moments.add(values, 1);
            }
        }
        return IntStream.range(0, width)
                .mapToDouble(field -> Covariance.floor(moments.variance(field)))
                .toArray();
    }

    public long events() {
        return events;
    }

    /** Plain maximum likelihood. */
    public Fit fit(Hmm start, Stop stop) {
        return fit(start, null, stop, Listener.NONE);
    }

    /**
     * Updates every parameter until the gain is small.
     *
     * @param prior statistics to add to those of the data, if any
     * @throws Impossible if the start model rules out an event
     */
    @Internal
    public Fit fit(Hmm start, @Nullable CompoundStatistics prior, Stop stop, Listener listener) {
        Hmm hmm = start;
        double before = NEGATIVE_INFINITY;
        for (int updates = 0; ; updates++) {
            Counted counted = count(hmm);
            listener.reached(updates, counted.logLikelihood);
            if (updates == stop.iterations || Math.abs(counted.logLikelihood - before) < stop.tolerance) {
                return new Fit(hmm, counted.logLikelihood, updates, counted.occupancy);
            }
            before = counted.logLikelihood;
            hmm = update(hmm, counted.statistics, prior);
        }
    }

    /** One update. */
    @Internal
    public Hmm step(Hmm hmm, @Nullable CompoundStatistics prior) {
        return update(hmm, count(hmm).statistics, prior);
    }

    private Hmm update(Hmm hmm, CompoundStatistics statistics, @Nullable CompoundStatistics prior) {
        if (prior != null) {
            statistics.merge(prior, 1);
        }
        return Expectations.fit(hmm, statistics, floors);
    }

    private Counted count(Hmm hmm) {
        Queue<Smoother> idle = new ConcurrentLinkedQueue<>();
        CompoundStatistics total = Expectations.empty(hmm);
        double[] occupancy = new double[hmm.size()];
        double logLikelihood = 0;
        // A few at a time, because each portion's statistics may be megabytes.
        for (int from = 0, atOnce = 4 * threads.getParallelism(); from < portions.size(); from += atOnce) {
            List<ForkJoinTask<Counted>> tasks =
                    portions.subList(from, Math.min(portions.size(), from + atOnce)).stream()
                            .map(portion -> threads.submit(() -> count(hmm, portion, idle)))
                            .toList();
            for (ForkJoinTask<Counted> task : tasks) {
                total.merge(task.join().statistics, 1);
                logLikelihood += task.join().logLikelihood;
                Arrays.setAll(occupancy, state -> occupancy[state] + task.join().occupancy[state]);
            }
        }
        return new Counted(total, logLikelihood, occupancy);
    }

    private Counted count(Hmm hmm, List<ObservationSequence> portion, Queue<Smoother> idle) {
        Smoother smoother = Objects.requireNonNullElseGet(idle.poll(), () -> new Smoother(hmm));
        Expectations expectations = new Expectations(hmm, smoother);
        double logLikelihood = 0;
        for (ObservationSequence sequence : portion) {
            logLikelihood += expectations.add(sequence);
            if (logLikelihood == NEGATIVE_INFINITY) {
                throw new Impossible(sequences.indexOf(sequence), smoother.impossibleAt());
            }
        }
        idle.add(smoother);
        return new Counted(expectations.finish(), logLikelihood, expectations.occupancy());
    }
}
