package dev.trellis.internal.train;

import dev.trellis.event.UserError;
import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.HmmSpec;
import dev.trellis.hmm.Training;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Fits a model with each number of states in a range, on a sample of the data, and picks the one with the lowest BIC. */
public final class StateSearch {
    /** The range ends here unless the user gives one. More states than this are hard to name. */
    public static final int USUAL_MOST = 8;

    /** An open search ends when so many larger models in a row are no better. */
    private static final int PATIENCE = 2;

    /** How often the families are chosen again, for the states that the last choice led to. */
    private static final int FAMILY_ROUNDS = 2;

    private final ModelColumns columns;
    private final TrainingOptions options;
    private final List<String> labels;
    private final HmmSpec firstSpec;
    private final Training sample;

    /** One number of states, as it was fitted to the sample. */
    public record Candidate(BaumWelch.Fit fit, HmmSpec spec, double logLikelihood, double bic) {}

    public StateSearch(ModelColumns columns, TrainingOptions options, List<String> labels) {
        this.columns = columns;
        this.options = options;
        this.labels = labels;
        firstSpec = columns.firstSpec();
        sample = columns.training().sample(firstSpec);
    }

    /** The candidates, in order of size. */
    public List<Candidate> run() {
        boolean open = options.mostStates == 0 && labels.isEmpty();
        int most = open ? USUAL_MOST : options.mostStates == 0 ? labels.size() : options.mostStates;
        if (most < labels.size()) {
            throw new UserError("the labels name " + labels.size() + " states, more than --states allows");
        }
        List<Candidate> candidates = new ArrayList<>();
        for (int size = Math.max(1, Math.max(options.fewestStates, labels.size())); size <= most; size++) {
            candidates.add(fit(size));
            if (open && size - best(candidates).fit.hmm().size() >= PATIENCE) {
                break;
            }
        }
        return candidates;
    }

    /** The lowest BIC, among those in which every state has some events if there are any such. */
    public static Candidate best(List<Candidate> candidates) {
        return Collections.min(
                candidates,
                Comparator.comparing((Candidate one) -> !Training.isSound(one.fit))
                        .thenComparingDouble(Candidate::bic));
    }

    private Candidate fit(int size) {
        Candidate best = converge(new ModelColumns.Shaped(
                sample.bestStart(firstSpec, names(size), options.restarts, options.seed), firstSpec));
        for (int round = 0; round < FAMILY_ROUNDS; round++) {
            Optional<Candidate> other = columns.withBestFamilies(
                            new ModelColumns.Shaped(best.fit.hmm(), best.spec), sample)
                    .map(this::converge);
            if (other.isEmpty() || other.get().bic > best.bic + tolerated(best)) {
                break;
            }
            best = other.get();
        }
        return best;
    }

    /** The choice of families leans towards the Gaussian, and may give up this much for it. */
    private double tolerated(Candidate candidate) {
        return 2
                * FamilyChoice.margin(sample.events())
                * candidate.spec.features().size();
    }

    private Candidate converge(ModelColumns.Shaped start) {
        BaumWelch.Fit fit = sample.from(
                start.hmm(),
                start.spec(),
                options.stop(sample),
                options.listeners.apply(start.hmm().size()));
        double resolution = columns.logResolution(fit.hmm(), sample);
        return new Candidate(fit, start.spec(), fit.logLikelihood() + resolution, sample.bic(fit) - 2 * resolution);
    }

    /** Carries a candidate on to all the events. Time comes in only now, because it changes the moves and hardly the states. */
    public BaumWelch.Fit finish(Candidate chosen, Timing timing) {
        Training all = columns.training();
        Hmm hmm = chosen.fit.hmm();
        Optional<Hmm> timed = timing.apply(hmm).map(dynamics -> hmm.with(hmm.start(), dynamics, hmm.features()));
        return all.equals(sample) && timed.isEmpty()
                ? chosen.fit
                : all.from(timed.orElse(hmm), chosen.spec, options.stop(all), options.listeners.apply(hmm.size()));
    }

    private List<String> names(int size) {
        return Stream.concat(
                        labels.stream(),
                        Stream.iterate(1, n -> n + 1).map(n -> "state" + n).filter(name -> !labels.contains(name)))
                .limit(size)
                .toList();
    }
}
