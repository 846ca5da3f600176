package dev.trellis.engine.event;

import org.jspecify.annotations.Nullable;

/**
 * How and when a record came.
 *
 * @param recordTimestamp the record's timestamp, capped at the present; gaps between a key's records are measured with it
 * @param waitStart the later of that timestamp and the input's watermark; deadlines count from it
 * @param rerouted whether it came by way of another partition, so that it may have overtaken others or been overtaken
 */
public record Arrival(@Nullable String key, Origin origin, long recordTimestamp, long waitStart, boolean rerouted) {
    /** The origin of one of the record's events. */
    public Origin originOf(Observation observation, int row) {
        return observation.batch() ? origin.atRow(row) : origin;
    }
}
