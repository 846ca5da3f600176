package dev.trellis.internal.family;

/**
 * A function of some fields in each state. It is immutable. An event's values are read from {@code row[at]} on, one for
 * each field, with NaN for a missing one. Arrays over states are padded as the kernels ask.
 */
public interface LogDensity {
    /** How many arrays over states its methods need as scratch. */
    default int scratchRows() {
        return 0;
    }

    /** Adds each state's log density of the values that are present. */
    void addLogDensity(double[] row, int at, double[] out, double[][] scratch);
}
