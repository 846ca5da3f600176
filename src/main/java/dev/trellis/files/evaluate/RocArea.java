package dev.trellis.files.evaluate;

import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.Arrays;

/**
 * The area under one class's ROC curve: how often an event of the class has a higher probability than an event of
 * another, where a tie counts half. It is exact up to a number of different probabilities. Past that, the closest ones
 * become ties, so that its memory is bounded.
 */
final class RocArea {
    private static final long HALF = Double.doubleToRawLongBits(0.5);

    private final int mostScores;
    private Long2ObjectOpenHashMap<Tie> ties = new Long2ObjectOpenHashMap<>();
    private int droppedBits;

    /** The events that have one score. */
    private static final class Tie {
        long positives;
        long negatives;

        Tie plus(Tie other) {
            positives += other.positives;
            negatives += other.negatives;
            return this;
        }
    }

    RocArea(int mostScores) {
        this.mostScores = mostScores;
    }

    void add(double probability, boolean positive) {
        Tie tie = ties.computeIfAbsent(score(probability) >>> droppedBits, unknown -> new Tie());
        tie.positives += positive ? 1 : 0;
        tie.negatives += positive ? 0 : 1;
        while (ties.size() > mostScores) {
            dropBit();
        }
    }

    /** In the order of the probabilities. Dropping bits leaves those near 1 as well apart as those near 0. */
    private static long score(double probability) {
        return probability < 0.5
                ? Double.doubleToRawLongBits(probability)
                : 2 * HALF - Double.doubleToRawLongBits(Math.max(0, 1 - probability));
    }

    private void dropBit() {
        Long2ObjectOpenHashMap<Tie> coarser = new Long2ObjectOpenHashMap<>(ties.size());
        ties.long2ObjectEntrySet().forEach(tie -> coarser.merge(tie.getLongKey() >>> 1, tie.getValue(), Tie::plus));
        ties = coarser;
        droppedBits++;
    }

    /** NaN unless there were events both of the class and of others. */
    double area() {
        long[] scores = ties.keySet().toLongArray();
        Arrays.sort(scores);
        Tie below = new Tie();
        double wins = 0;
        for (long score : scores) {
            Tie tie = ties.get(score);
            wins += tie.positives * (below.negatives + tie.negatives / 2.0);
            below.plus(tie);
        }
        return wins / ((double) below.positives * below.negatives);
    }
}
