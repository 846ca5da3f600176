package dev.trellis.engine.classify;

import static java.util.Objects.requireNonNullElse;

import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How well predicted classes or states have matched their labels, beside two baselines. Threads may share it. */
public final class ClassifierQuality {
    /** Log loss counts a probability as at least this, so that one zero does not make the mean infinite for good. */
    private static final double LEAST = 1e-15;

    private static final String NO_CLASS = "";

    private final Map<String, Row> rows = new HashMap<>();
    private long judged;
    private long majorityRight;
    private long repeatRight;
    private double loss;
    private @Nullable Row majority;
    private @Nullable String last;

    /** The events that had one label, by what was predicted. */
    private static final class Row {
        final Object2LongOpenHashMap<String> predicted = new Object2LongOpenHashMap<>();
        long total;
    }

    /**
     * The figures so far.
     *
     * @param majority the accuracy of always naming the class that had been the most frequent until then
     * @param confusion counts by label and then by prediction, where the empty name stands for no class
     */
    public record Report(
            long judged,
            double accuracy,
            double logLoss,
            double majority,
            double repeatLast,
            Map<String, Double> precision,
            Map<String, Double> recall,
            Map<String, Map<String, Long>> confusion) {
        /** The accuracy of always naming the label that turned out to be the most frequent. */
        public double majorityInHindsight() {
            return (double) confusion.keySet().stream()
                            .mapToLong(this::count)
                            .max()
                            .orElse(0)
                    / Math.max(1, judged);
        }

        /** How many events had this label. */
        public long count(String label) {
            return confusion.getOrDefault(label, Map.of()).values().stream()
                    .mapToLong(Long::longValue)
                    .sum();
        }
    }

    /** Counts a prediction that gave the label this probability. */
    public synchronized void add(@Nullable String predicted, String label, double probability) {
        add(predicted, label, probability, last);
    }

    /** For events of several sequences, where the label to repeat is the previous one of the same sequence. */
    public synchronized void add(
            @Nullable String predicted, String label, double probability, @Nullable String previous) {
        Row row = rows.computeIfAbsent(label, unknown -> new Row());
        judged++;
        loss -= Math.log(Math.max(probability, LEAST));
        majorityRight += row.equals(majority) ? 1 : 0;
        repeatRight += label.equals(previous) ? 1 : 0;
        row.predicted.addTo(requireNonNullElse(predicted, NO_CLASS), 1);
        row.total++;
        last = label;
        majority = majority == null || row.total > majority.total ? row : majority;
    }

    public synchronized Report report() {
        Map<String, Map<String, Long>> confusion = new TreeMap<>();
        Map<String, Long> named = new TreeMap<>();
        Map<String, Double> recall = new TreeMap<>();
        Map<String, Double> precision = new TreeMap<>();
        rows.forEach((label, row) -> {
            confusion.put(label, new TreeMap<>(row.predicted));
            row.predicted.forEach((name, count) -> named.merge(name, count, Long::sum));
            recall.put(label, (double) right(label) / row.total);
        });
        named.remove(NO_CLASS);
        named.forEach((name, count) -> precision.put(name, (double) right(name) / count));
        double all = (double) Math.max(1, judged);
        return new Report(
                judged,
                rows.keySet().stream().mapToLong(this::right).sum() / all,
                loss / all,
                majorityRight / all,
                repeatRight / all,
                precision,
                recall,
                confusion);
    }

    private long right(String label) {
        Row row = rows.get(label);
        return row == null ? 0 : row.predicted.getLong(label);
    }
}
