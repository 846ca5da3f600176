package dev.trellis.internal.hmm;

/**
 * How fast online learning forgets. Each batch of events takes a share of the statistics from those before it.
 *
 * @param step that share if it is fixed, or 0
 * @param decay otherwise the k-th batch's share is k to the power of minus this
 * @param batch how many events make a batch
 */
public record LearningSchedule(double step, double decay, int batch) {
    public static final LearningSchedule DEFAULT = new LearningSchedule(0, 0.6, 256);

    public boolean fixed() {
        return step > 0;
    }

    /** What is left, after {@code now} events, of a weight that was 1 after {@code then} events. */
    public double kept(long then, long now) {
        double from = 1 + (double) then / batch;
        double to = 1 + (double) Math.max(then, now) / batch;
        if (fixed()) {
            return Math.pow(1 - step, to - from);
        }
        return decay == 1 ? from / to : Math.exp((Math.pow(from, 1 - decay) - Math.pow(to, 1 - decay)) / (1 - decay));
    }
}
