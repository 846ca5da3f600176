package dev.trellis.engine.event;

import org.jspecify.annotations.Nullable;

/**
 * What the table of states says of an open sequence.
 *
 * @param state the one last announced, if any
 * @param since the time of the event that announced it, if that is known
 */
public record KeyStatus(
        String sequence, @Nullable String state, @Nullable Long since, boolean silent) {}
