package dev.trellis.files.evaluate;

import java.util.List;
import java.util.stream.IntStream;

/** How often beliefs of each confidence were right. */
final class Calibration {
    /** A bin holds the confidences above one edge, up to and including the next. */
    private static final double[] EDGES = {0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 1};

    private static final int BINS = EDGES.length - 1;

    private final long[] beliefs = new long[BINS];
    private final long[] right = new long[BINS];
    private final double[] confidences = new double[BINS];

    /** Some beliefs, with their mean confidence. */
    record Bin(double above, double upTo, long beliefs, long right, double confidence) {
        double accuracy() {
            return (double) right / beliefs;
        }
    }

    void add(double confidence, boolean wasRight) {
        int bin = BINS - 1;
        while (bin > 0 && confidence <= EDGES[bin]) {
            bin--;
        }
        beliefs[bin]++;
        right[bin] += wasRight ? 1 : 0;
        confidences[bin] += confidence;
    }

    /** The bins that hold any belief. */
    List<Bin> bins() {
        return IntStream.range(0, BINS)
                .filter(bin -> beliefs[bin] > 0)
                .mapToObj(this::bin)
                .toList();
    }

    /** The beliefs above 0.99. */
    Bin surest() {
        return bin(BINS - 1);
    }

    private Bin bin(int bin) {
        return new Bin(EDGES[bin], EDGES[bin + 1], beliefs[bin], right[bin], confidences[bin] / beliefs[bin]);
    }
}
