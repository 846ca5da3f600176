package dev.trellis.engine;

/** All that a handler can reach. */
public record Ports(States states, Deadlines deadlines, Tallies tallies, Results results) {}
