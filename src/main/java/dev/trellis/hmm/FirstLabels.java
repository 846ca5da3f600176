package dev.trellis.hmm;

import dev.trellis.internal.family.Sample;
import dev.trellis.internal.field.Field;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A first guess at each event's state, from which a restart begins. States may differ in level or in spread, and may show
 * at once or only over some events, so the restarts look at the numbers in different ways.
 */
final class FirstLabels {
    private static final double STICKY = 0.8;

    /**
     * How a restart sees each numeric field.
     *
     * @param reach how many events on each side are averaged with an event
     * @param ranks whether values count by their rank, which evens out a skewed field
     */
    private record View(int reach, boolean level, boolean spread, boolean ranks) {}

    private static final List<View> VIEWS = List.of(
            new View(0, true, false, false),
            new View(4, true, false, false),
            new View(7, false, true, false),
            new View(2, true, false, true),
            new View(0, true, false, true),
            new View(15, true, true, false),
            new View(3, false, true, true),
            new View(1, true, true, false));

    private final List<ObservationSequence> sequences;
    private final boolean leftToRight;
    private final int[] given;
    private final Map<Integer, Sample> numeric = new TreeMap<>();

    FirstLabels(List<ObservationSequence> sequences, List<Field> fields, boolean leftToRight) {
        this.sequences = sequences;
        this.leftToRight = leftToRight;
        given = sequences.stream().flatMapToInt(ObservationSequence::labels).toArray();
        IntStream.range(0, fields.size())
                .filter(field -> fields.get(field).numeric())
                .forEach(field -> numeric.put(field, ObservationSequence.sample(sequences, fields.get(field), field)));
        numeric.values().removeIf(sample -> sample.size() == 0);
    }

    /** The sequences, with a label for each event that has none. */
    List<ObservationSequence> guess(int states, int restart, RandomGenerator random) {
        if (Arrays.stream(given).noneMatch(label -> label == ObservationSequence.UNLABELLED)) {
            return sequences;
        }
        if (leftToRight) {
            return byPosition(states, restart, random);
        }
        int[] guesses = numeric.isEmpty()
                ? bySymbol(sequences, given, states, restart % 2 == 0 ? STICKY : 0, random)
                : KMeans.cluster(points(VIEWS.get(restart % VIEWS.size())), given, states, random);
        List<ObservationSequence> guessed = new ArrayList<>();
        int at = 0;
        for (ObservationSequence sequence : sequences) {
            guessed.add(sequence.withLabels(Arrays.copyOfRange(guesses, at, at + sequence.length())));
            at += sequence.length();
        }
        return guessed;
    }

    /** Cuts every sequence without labels at the same shares of its length: even ones at first, and then random ones. */
    private List<ObservationSequence> byPosition(int states, int restart, RandomGenerator random) {
        double[] cuts = IntStream.range(1, states)
                .mapToDouble(cut -> restart == 0 ? (double) cut / states : random.nextDouble())
                .toArray();
        return sequences.stream()
                .map(sequence -> sequence.labels().anyMatch(label -> label != ObservationSequence.UNLABELLED)
                        ? sequence
                        : sequence.withLabels(IntStream.range(0, sequence.length())
                                .map(index -> (int) Arrays.stream(cuts)
                                        .filter(cut -> cut * sequence.length() <= index)
                                        .count())
                                .toArray()))
                .toList();
    }

    private double[][] points(View view) {
        List<double[]> coordinates = new ArrayList<>();
        numeric.forEach((field, sample) -> {
            DoubleUnaryOperator standard = standardiser(sample, view.ranks);
            if (view.level) {
                coordinates.add(averages(field, standard, view.reach));
            }
            if (view.spread) {
                coordinates.add(averages(field, standard.andThen(Math::abs), view.reach));
            }
        });
        return IntStream.range(0, given.length)
                .mapToObj(event ->
                        coordinates.stream().mapToDouble(all -> all[event]).toArray())
                .toArray(double[][]::new);
    }

    private static DoubleUnaryOperator standardiser(Sample sample, boolean ranks) {
        double mean = sample.mean();
        double deviation = Math.sqrt(sample.variance());
        return value -> deviation == 0
                ? 0
                : ranks ? Math.sqrt(12) * (sample.rank(value) - 0.5) : (sample.clipped(value) - mean) / deviation;
    }

    /** For every event, the mean of a function of a field over its neighbours; NaN where they all lack the field. */
    private double[] averages(int field, DoubleUnaryOperator function, int reach) {
        DoubleArrayList averages = new DoubleArrayList(given.length);
        for (ObservationSequence sequence : sequences) {
            double[] sums = new double[sequence.length() + 1];
            int[] counts = new int[sums.length];
            for (int index = 0; index < sequence.length(); index++) {
                boolean present = !Double.isNaN(sequence.value(index, field));
                sums[index + 1] = sums[index] + (present ? function.applyAsDouble(sequence.value(index, field)) : 0);
                counts[index + 1] = counts[index] + (present ? 1 : 0);
            }
            for (int index = 0; index < sequence.length(); index++) {
                int from = Math.max(0, index - reach);
                int to = Math.min(sequence.length(), index + reach + 1);
                averages.add((sums[to] - sums[from]) / (counts[to] - counts[from]));
            }
        }
        return averages.toDoubleArray();
    }

    /** With no numbers to cluster, each symbol leans towards a random one of the states that no label names. */
    private static int[] bySymbol(
            List<ObservationSequence> sample, int[] given, int states, double sticky, RandomGenerator random) {
        Set<Integer> named = Arrays.stream(given).boxed().collect(Collectors.toSet());
        int[] free = IntStream.range(0, states)
                .filter(state -> !named.contains(state))
                .toArray();
        double[] symbols = sample.stream()
                .flatMapToDouble(sequence ->
                        IntStream.range(0, sequence.length()).mapToDouble(index -> sequence.value(index, 0)))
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
