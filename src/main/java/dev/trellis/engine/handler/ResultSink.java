package dev.trellis.engine.handler;

import dev.trellis.engine.event.Result;

/** The port through which results leave. */
public interface ResultSink {
    void publish(Result result);

    /** Where a model reports what it does, for metrics. */
    default ModelMonitor monitor(String model) {
        return ModelMonitor.NONE;
    }

    /** Whether there is a table of states to keep. Only the service has one, with its topic and its API. */
    default boolean hasTable() {
        return false;
    }

    /** Whether decoded runs must be published as soon as they are final. Publishing them a little later is cheaper. */
    default boolean urgent() {
        return true;
    }
}
