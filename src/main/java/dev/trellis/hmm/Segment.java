package dev.trellis.hmm;

/**
 * A stretch of a path in one state.
 *
 * @param to the last index, inclusive
 * @param sinceIndex where the stay began, which may be in an earlier segment
 * @param since the time of that event
 * @param exact false if a forced decision may have made it differ from the most probable path
 */
public record Segment(int state, long from, long to, long sinceIndex, long since, boolean exact) {}
