package dev.trellis.internal.train;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.HmmSpec;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Smoother;
import dev.trellis.hmm.Training;
import dev.trellis.internal.family.Density;
import dev.trellis.internal.family.Families;
import dev.trellis.internal.family.Gaussian;
import dev.trellis.internal.family.Sample;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The columns of the data as a model's fields, and the families that each may have. */
public final class ModelColumns {
    /** A field's family is judged on about so many events. */
    private static final int JUDGED = 4000;

    private final TrainingOptions options;
    private final Map<String, String> types = new LinkedHashMap<>();
    private final List<FieldGuess> all;

    /** Those that are kept, in the order of a row: first those with a feature each, and then those of the joint Gaussian. */
    private final List<FieldGuess> kept;

    private final int separate;
    private final Training training;
    private final List<Sample> samples;
    private final List<FamilyChoice> choices;

    /** Takes the data's sequences, whose labels may have been numbered anew. */
    public ModelColumns(
            DataColumns data, List<ObservationSequence> sequences, TrainingOptions options, ForkJoinPool pool) {
        this.options = options;
        Field.names(data.fields())
                .forEach(name -> Optional.ofNullable(data.impliedType(name)).ifPresent(type -> types.put(name, type)));
        types.putAll(options.types);
        all = guess(data, sequences);
        kept = all.stream()
                .filter(guess -> guess.field() != null)
                .sorted(Comparator.comparing(this::isJoint))
                .toList();
        if (kept.isEmpty()) {
            throw new UserError("no column is left to learn from ("
                    + all.stream()
                            .limit(3)
                            .map(guess -> Text.quote(guess.name()) + ": " + guess.why())
                            .collect(Collectors.joining("; "))
                    + "); --type FIELD=TYPE keeps one");
        }
        separate = (int) kept.stream().filter(guess -> !isJoint(guess)).count();
        training = options.training(FieldGuess.project(sequences, kept), pool);
        samples = IntStream.range(0, kept.size())
                .mapToObj(i -> ObservationSequence.sample(
                        training.sequences(), requireNonNull(kept.get(i).field()), i))
                .toList();
        choices = IntStream.range(0, separate)
                .mapToObj(i -> new FamilyChoice(
                        candidates(samples.get(i)), training.hasLabels(), training.floor(i), options.outliers()))
                .toList();
    }

    private List<FieldGuess> guess(DataColumns data, List<ObservationSequence> sequences) {
        List<String> names = Field.names(data.fields());
        for (String name : types.keySet()) {
            if (!names.contains(name)) {
                throw new UserError("--type names " + Text.quote(name) + ", but the fields are " + Text.list(names));
            }
        }
        return IntStream.range(0, names.size())
                .mapToObj(column -> FieldGuess.of(
                        data, sequences, column, FieldGuess.TYPES.get(types.getOrDefault(names.get(column), ""))))
                .map(guess -> is(guess, Field.Kind.COUNT)
                                && !options.plain
                                && !types.containsKey(guess.name())
                                && !wantsJoint()
                        ? guess.asNumbers()
                        : guess)
                .toList();
    }

    private static boolean is(FieldGuess guess, Field.Kind kind) {
        return guess.field() != null && guess.field().kind() == kind;
    }

    private boolean wantsJoint() {
        return options.plain || options.correlated || options.components > 1;
    }

    /** Whether a column is part of the one Gaussian that correlations, components and a plain fit ask for. */
    private boolean isJoint(FieldGuess guess) {
        return wantsJoint()
                && is(guess, Field.Kind.NUMBER)
                && types.getOrDefault(guess.name(), "gaussian").equals("gaussian");
    }

    private List<Density> candidates(Sample sample) {
        String type = types.get(sample.field().name());
        List<Density> guesses = type != null
                ? Families.named(type).guesses(sample)
                : Families.ALL.stream()
                        .flatMap(family -> family.guesses(sample).stream())
                        .filter(guess -> guess.isPlausibleFor(sample))
                        .toList();
        if (guesses.isEmpty()) {
            throw new UserError("the column " + Text.quote(sample.field().name()) + " cannot be " + type
                    + ": it runs from " + Text.of(sample.quantile(0)) + " to " + Text.of(sample.quantile(1))
                    + (sample.isWhole() ? "" : ", with fractions"));
        }
        return guesses;
    }

    /** The training on the kept columns. */
    public Training training() {
        return training;
    }

    /** The shape in which each field has the family that suits all its values together. */
    public HmmSpec firstSpec() {
        double[] certain = new double[Kernels.padded(1)];
        certain[0] = 1;
        List<Feature> features = new ArrayList<>();
        for (Sample sample : samples.subList(0, separate)) {
            int count = Math.min(JUDGED, sample.size());
            double[] values = IntStream.range(0, count)
                    .mapToDouble(i -> sample.quantile((i + 0.5) / count))
                    .toArray();
            FamilyChoice choice = choices.get(features.size());
            features.add(new Feature(
                    choice.hasAlternatives()
                            ? choice.best(
                                            values,
                                            Collections.nCopies(count, certain).toArray(double[][]::new),
                                            1)
                                    .guess()
                            : choice.first(),
                    1));
        }
        if (separate < kept.size()) {
            features.add(new Feature(Gaussian.guess(samples.subList(separate, kept.size()), options.correlated), 1));
        }
        return new HmmSpec(features, options.components, options.leftToRight, options.outliers());
    }

    /** A model, and the shape that it was learned for. */
    record Shaped(Hmm hmm, HmmSpec spec) {}

    /** The model with each field in the family that suits its states, or nothing if every field has that already. */
    Optional<Shaped> withBestFamilies(Shaped present, Training sample) {
        if (choices.stream().noneMatch(FamilyChoice::hasAlternatives)) {
            return Optional.empty();
        }
        List<double[]> rows = new ArrayList<>();
        List<double[]> weights = new ArrayList<>();
        Smoother smoother = new Smoother(present.hmm);
        RandomGenerator random = new SplittableRandom(0);
        sample.sequences()
                .forEach(sequence -> smoother.smooth(sequence, (index, probabilities) -> {
                    if (random.nextLong(sample.events()) < JUDGED) {
                        rows.add(sequence.row(index));
                        weights.add(probabilities.clone());
                    }
                }));
        List<Feature> features = new ArrayList<>(present.hmm.features());
        List<Feature> guesses = new ArrayList<>(present.spec.features());
        IntStream.range(0, separate)
                .filter(i -> choices.get(i).hasAlternatives())
                .forEach(i -> {
                    FamilyChoice.Choice best = choices.get(i)
                            .best(
                                    rows.stream().mapToDouble(row -> row[i]).toArray(),
                                    weights.toArray(double[][]::new),
                                    present.hmm.size());
                    if (!best.guess().equals(guesses.get(i).density())) {
                        guesses.set(i, new Feature(best.guess(), 1));
                        features.set(i, new Feature(best.fitted(), 1));
                    }
                });
        return guesses.equals(present.spec.features())
                ? Optional.empty()
                : Optional.of(new Shaped(
                        present.hmm.with(features),
                        new HmmSpec(guesses, options.components, options.leftToRight, options.outliers())));
    }

    /** What a model's log-likelihood gains when its densities are turned into probabilities, as between families they must be. */
    double logResolution(Hmm hmm, Training sample) {
        return IntStream.range(0, separate)
                .filter(i -> choices.get(i).hasAlternatives())
                .mapToDouble(i -> sample.sequences().stream()
                        .flatMapToDouble(sequence -> sequence.values(i))
                        .map(value -> choices.get(i)
                                .logResolution(hmm.features().get(i).density(), value))
                        .sum())
                .sum();
    }

    /** For each column of the data, what the model takes it for and why. */
    public Map<String, String> account(Hmm hmm) {
        Map<String, String> account = new LinkedHashMap<>();
        for (FieldGuess guess : all) {
            int place = kept.indexOf(guess);
            boolean byFit = place >= 0
                    && place < separate
                    && choices.get(place).hasAlternatives()
                    && !types.containsKey(guess.name());
            account.put(
                    guess.name(),
                    (place < 0
                                    ? "left out"
                                    : hmm.features()
                                            .get(Math.min(place, separate))
                                            .type()) + " (" + (byFit ? "it fits best" : guess.why()) + ")");
        }
        return account;
    }
}
