package dev.trellis.engine;

import dev.trellis.event.Result;

/** The port through which results leave. */
public interface Results {
    void publish(Result result);

    /** Where a model reports what it does, for metrics. */
    default Monitor monitor(String model) {
        return Monitor.NONE;
    }

    /** Whether someone waits for each decoded state. If not, they may come a little later, which is cheaper. */
    default boolean urgent() {
        return true;
    }
}
