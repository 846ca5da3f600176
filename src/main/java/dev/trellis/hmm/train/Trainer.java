package dev.trellis.hmm.train;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Training;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.text.Text;
import dev.trellis.internal.train.DataColumns;
import dev.trellis.internal.train.FeatureWeights;
import dev.trellis.internal.train.FieldGuess;
import dev.trellis.internal.train.MapEvents;
import dev.trellis.internal.train.ModelColumns;
import dev.trellis.internal.train.ReadableDigits;
import dev.trellis.internal.train.StateOrder;
import dev.trellis.internal.train.StateSearch;
import dev.trellis.internal.train.Timing;
import dev.trellis.internal.train.TrainingData;
import dev.trellis.internal.train.TrainingOptions;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Trains an HMM from raw events, as {@code trellis train} does. Unless it is told otherwise, it chooses each field's family
 * and the number of states, guards against wild readings, and with labels fits the features' weights. Each setter returns
 * this trainer.
 *
 * <pre>{@code
 * Hmm hmm = new Trainer().states(2).fit(List.of(events)).hmm();
 * }</pre>
 */
public final class Trainer {
    /** With many sequences, their first states count for this much of the start. The rest is for keys that join in mid-life. */
    private static final double FIRST_STATES = 0.8;

    private final TrainingOptions options;
    private @Nullable String labelField;

    /** A trainer with the defaults. */
    public Trainer() {
        this(new TrainingOptions());
    }

    @Internal
    public Trainer(TrainingOptions options) {
        this.options = options;
    }

    /** Fixes the number of states. */
    public Trainer states(int count) {
        return states(count, count);
    }

    /** Chooses the number of states from a range. The default is the number of labels, or else 1 to 8. */
    public Trainer states(int fewest, int most) {
        if (fewest < 1 || most < fewest || most > Limits.STATES) {
            throw new UserError("the number of states must be from 1 to " + Limits.STATES + ", with the fewest first");
        }
        options.fewestStates = fewest;
        options.mostStates = most;
        return this;
    }

    /** Takes this field of each event for the name of its state. An event without it has no label. */
    public Trainer labels(String field) {
        labelField = field;
        return this;
    }

    /** Gives a field a family, such as {@code gamma}, in place of the one that fits best. */
    public Trainer type(String field, String type) {
        if (!FieldGuess.TYPES.containsKey(type)) {
            throw new UserError(Text.quote(type) + " is not one of " + String.join(", ", FieldGuess.TYPES.keySet()));
        }
        options.types.put(field, type);
        return this;
    }

    /** Derives a field from another by some steps, each a word such as {@code log} or a map such as {@code Map.of("mean", 10)}. */
    public Trainer input(String name, String from, Object... steps) {
        options.inputs.with(name, new Document().with("from", from).with("apply", List.of(steps)));
        return this;
    }

    /** Lets a sequence only stay or move on to a later state, as with wear. */
    public Trainer leftToRight() {
        options.leftToRight = true;
        return this;
    }

    /** Fits by bare maximum likelihood: no smoothing, outliers, weights or rounding. */
    public Trainer plain() {
        options.plain = true;
        return this;
    }

    /** Sets the seed of the restarts. The same seed gives the same model. */
    public Trainer seed(long seed) {
        options.seed = seed;
        return this;
    }

    /**
     * Learns from some sequences, each a list of events in order. An event's {@code time}, if it has one, is an Instant or epoch milliseconds.
     *
     * @throws UserError if an event cannot be used, or no field is left to learn from
     */
    public TrainedHmm fit(List<? extends List<? extends Map<String, ? extends @Nullable Object>>> sequences) {
        return fit(MapEvents.gather(sequences, labelField), null);
    }

    /** Learns from gathered events, from nothing or from a start model. */
    @Internal
    public TrainedHmm fit(TrainingData data, @Nullable Hmm start) {
        if (data.keys() == 0) {
            throw new UserError("there are no events to train on");
        }
        ForkJoinPool pool = new ForkJoinPool(options.threads);
        try {
            return start == null
                    ? fromNothing(data, pool)
                    : from(
                            start,
                            options.training(
                                    data.series().stream()
                                            .map(series -> series.through(start))
                                            .toList(),
                                    pool));
        } catch (BaumWelch.Impossible e) {
            throw new UserError(
                    start == null
                            ? "some events are impossible under the types and the shape that were asked for"
                                    + (options.leftToRight ? ", as when a label goes back to an earlier state" : "")
                            : "event " + e.index + " of the key " + Text.quote(data.key(e.sequence))
                                    + ", counting from 0, is impossible under the start model and the labels, and training keeps zeros at zero",
                    e);
        } finally {
            pool.shutdown();
        }
    }

    private TrainedHmm from(Hmm given, Training training) {
        if (options.mostStates != 0 && (options.fewestStates != given.size() || options.mostStates != given.size())) {
            throw new UserError("the start model has " + given.size() + " states, so --states does not apply");
        }
        boolean reweighs = !options.plain && training.hasLabels();
        Hmm start = reweighs
                ? given.with(given.features().stream()
                        .map(feature -> new Feature(feature.density(), 1))
                        .toList())
                : given;
        start = start.outliers() > 0 || !start.canHaveOutliers() ? start : start.withOutliers(options.outliers());
        BaumWelch.Fit fit = training.from(
                options.plain ? start : withStart(start, even(start.size()), 0.5),
                options.stop(training),
                options.listeners.apply(start.size()));
        Hmm hmm = settle(
                fit,
                training,
                (others, stop) ->
                        others.from(fit.hmm(), stop, BaumWelch.Listener.NONE).hmm());
        return new TrainedHmm(
                rounded(hmm), fit.logLikelihood(), fit.iterations(), Map.of(), List.of(), shares(fit), notes(fit));
    }

    private static double[] even(int states) {
        double[] even = new double[states];
        Arrays.fill(even, 1.0 / states);
        return even;
    }

    private TrainedHmm fromNothing(TrainingData data, ForkJoinPool pool) {
        DataColumns table = new DataColumns(data, options);
        int[] labelOrder = options.leftToRight
                ? StateOrder.ofLabels(table.sequences(), data.labels().size())
                : IntStream.range(0, data.labels().size()).toArray();
        List<String> labels =
                Arrays.stream(labelOrder).mapToObj(data.labels()::get).toList();
        ModelColumns columns = new ModelColumns(
                table,
                labels.equals(data.labels()) ? table.sequences() : relabelled(table.sequences(), labelOrder),
                options,
                pool);
        StateSearch search = new StateSearch(columns, options, labels);
        List<StateSearch.Candidate> candidates = search.run();
        StateSearch.Candidate best = StateSearch.best(candidates);
        BaumWelch.Fit fit = search.finish(best, table.timing());
        Hmm hmm = settle(
                fit,
                columns.training().sample(best.spec()),
                (others, stop) -> others.from(fit.hmm(), best.spec(), stop, BaumWelch.Listener.NONE)
                        .hmm());
        int[] order = labels.isEmpty() && !options.leftToRight
                ? StateOrder.of(hmm, shares(fit))
                : IntStream.range(0, hmm.size()).toArray();
        Hmm whole = StateOrder.apply(hmm.canHaveOutliers() ? hmm : hmm.withOutliers(0), order)
                .withInputs(table.inputs());
        List<String> notes = Stream.of(
                        table.notes(),
                        timeNote(table.timing(), hmm),
                        notes(fit),
                        choiceNotes(hmm.size(), candidates, labels))
                .flatMap(List::stream)
                .toList();
        return new TrainedHmm(
                rounded(whole),
                fit.logLikelihood(),
                fit.iterations(),
                columns.account(hmm),
                candidates.stream().map(Trainer::summary).toList(),
                StateOrder.pick(shares(fit), order),
                notes);
    }

    private static TrainedHmm.Candidate summary(StateSearch.Candidate one) {
        return new TrainedHmm.Candidate(
                one.fit().hmm().size(), one.logLikelihood(), one.fit().hmm().parameters(), one.bic());
    }

    private static List<String> timeNote(Timing timing, Hmm hmm) {
        boolean unused = hmm.dynamics().unit() == 0 && (timing.step() > 0 || timing.meanGap() > 0);
        return unused
                ? List.of("With this number of states the model leaves time out, so each event counts as one step")
                : Stream.ofNullable(timing.note()).toList();
    }

    private static List<ObservationSequence> relabelled(List<ObservationSequence> sequences, int[] order) {
        IntList places = IntList.of(order);
        return sequences.stream()
                .map(sequence -> sequence.withLabels(
                        sequence.labels().map(places::indexOf).toArray()))
                .toList();
    }

    /** Lets a key begin in any state, and with labels fits the weights. */
    private Hmm settle(BaumWelch.Fit fit, Training training, BiFunction<Training, BaumWelch.Stop, Hmm> refit) {
        if (options.plain) {
            return fit.hmm();
        }
        double sequences = training.sequences().size();
        double[] anywhere =
                Arrays.stream(fit.occupancy()).map(events -> events + 1).toArray();
        Probabilities.normalise(anywhere);
        Hmm hmm = withStart(
                fit.hmm(),
                anywhere,
                1 - FIRST_STATES * sequences / (sequences + fit.hmm().size()));
        return training.hasLabels() ? FeatureWeights.fit(hmm, training, refit) : hmm;
    }

    private static Hmm withStart(Hmm hmm, double[] other, double share) {
        double[] start = hmm.start();
        Arrays.setAll(start, state -> (1 - share) * start[state] + share * other[state]);
        return hmm.with(start, hmm.dynamics(), hmm.features());
    }

    private Hmm rounded(Hmm hmm) {
        return options.plain ? hmm : ReadableDigits.round(hmm);
    }

    private static double[] shares(BaumWelch.Fit fit) {
        double[] shares = fit.occupancy().clone();
        Probabilities.normalise(shares);
        return shares;
    }

    private List<String> notes(BaumWelch.Fit fit) {
        List<String> notes = new ArrayList<>();
        if (fit.iterations() == options.iterations
                && options.iterations > 0
                && requireNonNullElse(options.tolerance, 1.0) > 0) {
            notes.add("The fit stopped at the cap of " + options.iterations
                    + " iterations, while it was still improving. --iterations raises the cap");
        }
        if (!Training.isSound(fit)) {
            notes.add("A state has next to no events, so the data says little about it");
        }
        return notes;
    }

    private static List<String> choiceNotes(int chosen, List<StateSearch.Candidate> candidates, List<String> labels) {
        List<String> notes = new ArrayList<>();
        int fewest = candidates.get(0).fit().hmm().size();
        int most = fewest + candidates.size() - 1;
        if (fewest < most && (chosen == most || (chosen == fewest && fewest > Math.max(1, labels.size())))) {
            notes.add("The best number of states, " + chosen + ", is at the end of the range " + fewest + ".." + most
                    + ". --states gives another range, or the number that you can name");
        }
        List<String> doubtful = new Symbols(labels).doubtful();
        if (!doubtful.isEmpty()) {
            notes.add("Each of these labels is a state of its own: " + Text.list(doubtful)
                    + ". An empty cell is no label");
        }
        return notes;
    }
}
