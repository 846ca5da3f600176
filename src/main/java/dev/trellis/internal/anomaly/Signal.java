package dev.trellis.internal.anomaly;

/** What is watched for each key. Each signal is 0 for a typical event, and grows as events become unusual. */
enum Signal {
    /** One event's surprise above the model's mean. */
    SURPRISE(1),

    /** Its moving average over a few events. */
    BURST(4),

    /** Its moving average over many events. */
    DRIFT(32),

    /** The moving average of surprise below the model's mean, as from a stuck sensor. */
    CALM(64),

    /** The highest reading. It tells wild readings apart, which a model with outliers finds almost equally surprising. */
    HIGH(1),

    /** The lowest reading, negated. */
    LOW(1);

    static final int COUNT = values().length;

    /** About how many events it averages. */
    final int span;

    /** The share of the latest event in its average. */
    final float weight;

    Signal(int span) {
        this.span = span;
        weight = 1f / span;
    }
}
