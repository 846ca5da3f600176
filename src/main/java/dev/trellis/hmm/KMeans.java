package dev.trellis.hmm;

import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.RunningMoments;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Seeded k-means++ over points that may lack coordinates (NaN). A labelled point stays in its label's cluster. */
final class KMeans {
    private static final int ROUNDS = 20;

    /** The centres are found on about so many points, besides the labelled ones. */
    private static final int SAMPLED = 4000;

    private final double[][] points;
    private final int[] labels;
    private final double[][] centres;

    private KMeans(double[][] points, int[] labels, int clusters) {
        this.points = points;
        this.labels = labels;
        centres = new double[clusters][];
    }

    /** Each point's cluster. The clusters that no label names are in order of their first coordinate. */
    static int[] cluster(double[][] points, int[] labels, int clusters, RandomGenerator random) {
        int[] some = IntStream.range(0, points.length)
                .filter(i -> labels[i] != ObservationSequence.UNLABELLED || random.nextInt(points.length) < SAMPLED)
                .toArray();
        KMeans means = new KMeans(
                Arrays.stream(some).mapToObj(i -> points[i]).toArray(double[][]::new),
                Arrays.stream(some).map(i -> labels[i]).toArray(),
                clusters);
        means.move(means.labels);
        int[] free = IntStream.range(0, clusters)
                .filter(cluster -> means.centres[cluster] == null)
                .toArray();
        Arrays.stream(free).forEach(cluster -> means.centres[cluster] = means.farPoint(random));
        for (int round = 0; round < ROUNDS; round++) {
            means.move(means.assign(means.points, means.labels));
        }
        List<double[]> ordered = Arrays.stream(free)
                .mapToObj(cluster -> means.centres[cluster])
                .sorted(Comparator.comparingDouble(centre -> centre[0]))
                .toList();
        for (int i = 0; i < free.length; i++) {
            means.centres[free[i]] = ordered.get(i);
        }
        return means.assign(points, labels);
    }

    /** A point drawn by its squared distance from the centres so far. */
    private double[] farPoint(RandomGenerator random) {
        double[] weights = Arrays.stream(points)
                .mapToDouble(point -> Arrays.stream(centres)
                        .filter(Objects::nonNull)
                        .mapToDouble(centre -> distance(point, centre))
                        .min()
                        .orElse(1))
                .toArray();
        double[] point = points[Probabilities.normalise(weights) > 0 ? Probabilities.draw(weights, random) : 0];
        return Arrays.stream(point).map(x -> Double.isNaN(x) ? 0 : x).toArray();
    }

    private static double distance(double[] point, double[] centre) {
        double sum = 0;
        for (int d = 0; d < point.length; d++) {
            sum += Double.isNaN(point[d]) ? 0 : (point[d] - centre[d]) * (point[d] - centre[d]);
        }
        return sum;
    }

    private int[] assign(double[][] points, int[] labels) {
        int[] clusters = labels.clone();
        double[] nearness = new double[centres.length];
        for (int i = 0; i < points.length; i++) {
            if (clusters[i] == ObservationSequence.UNLABELLED) {
                double[] point = points[i];
                Arrays.setAll(nearness, cluster -> -distance(point, centres[cluster]));
                clusters[i] = Probabilities.argMax(nearness, nearness.length);
            }
        }
        return clusters;
    }

    private void move(int[] clusters) {
        int dimensions = points[0].length;
        Map<Integer, RunningMoments> members = new HashMap<>();
        for (int i = 0; i < points.length; i++) {
            if (clusters[i] != ObservationSequence.UNLABELLED) {
                members.computeIfAbsent(clusters[i], cluster -> new RunningMoments(dimensions))
                        .add(Arrays.copyOf(points[i], Kernels.padded(dimensions)), 1);
            }
        }
        members.forEach((cluster, moments) -> centres[cluster] =
                IntStream.range(0, dimensions).mapToDouble(moments::mean).toArray());
    }
}
