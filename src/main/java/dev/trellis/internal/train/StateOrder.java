package dev.trellis.internal.train;

import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.ObservationSequence;
import java.util.Arrays;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Puts states in an order that means something to a reader. */
public final class StateOrder {
    private StateOrder() {}

    /** A number for each state, and how clearly it tells them apart. */
    private record Key(double[] values, double separation) {}

    /** Ascending by the mean or the deviation that differs most between the states; with no numbers, the largest first. */
    public static int[] of(Hmm hmm, double[] shares) {
        Key key = hmm.features().stream()
                .flatMap(feature -> Stream.ofNullable(feature.density().summary()))
                .flatMap(summary -> IntStream.range(0, summary.means()[0].length)
                        .boxed()
                        .flatMap(field -> keys(column(summary.means(), field), column(summary.deviations(), field))))
                .filter(one -> one.separation > 0)
                .max(Comparator.comparingDouble(Key::separation))
                .orElse(new Key(Arrays.stream(shares).map(share -> -share).toArray(), 0));
        return ascending(key.values);
    }

    private static Stream<Key> keys(double[] means, double[] deviations) {
        DoubleSummaryStatistics level = Arrays.stream(means).summaryStatistics();
        DoubleSummaryStatistics spread = Arrays.stream(deviations).summaryStatistics();
        return Stream.of(
                new Key(means, (level.getMax() - level.getMin()) / spread.getAverage()),
                new Key(deviations, (spread.getMax() - spread.getMin()) / spread.getAverage()));
    }

    private static double[] column(double[][] table, int field) {
        return Arrays.stream(table).mapToDouble(row -> row[field]).toArray();
    }

    private static int[] ascending(double[] values) {
        return IntStream.range(0, values.length)
                .boxed()
                .sorted(Comparator.comparingDouble(state -> values[state]))
                .mapToInt(state -> state)
                .toArray();
    }

    /** The labels in the order in which sequences pass through them: each comes after all that it is seen to follow. */
    public static int[] ofLabels(List<ObservationSequence> sequences, int labels) {
        boolean[][] follows = new boolean[labels][labels];
        for (ObservationSequence sequence : sequences) {
            int[] seen = sequence.labels()
                    .filter(label -> label != ObservationSequence.UNLABELLED)
                    .distinct()
                    .toArray();
            for (int later = 1; later < seen.length; later++) {
                follows[seen[later]][seen[later - 1]] = true;
            }
        }
        double[] depth = new double[labels];
        for (int round = 0; round < labels; round++) {
            Arrays.setAll(
                    depth,
                    label -> IntStream.range(0, labels)
                            .filter(other -> follows[label][other])
                            .mapToDouble(other -> depth[other] + 1)
                            .max()
                            .orElse(0));
        }
        return ascending(depth);
    }

    /** The model in which the i-th name stands for what was state order[i]. */
    public static Hmm apply(Hmm hmm, int[] order) {
        return hmm.with(
                pick(hmm.start(), order),
                hmm.dynamics()
                        .map(matrix -> Arrays.stream(order)
                                .mapToObj(from -> pick(matrix[from], order))
                                .toArray(double[][]::new)),
                hmm.features().stream().map(feature -> feature.select(order)).toList());
    }

    public static double[] pick(double[] values, int[] order) {
        return Arrays.stream(order).mapToDouble(state -> values[state]).toArray();
    }
}
