package dev.trellis.engine.event;

import org.jspecify.annotations.Nullable;

/** The true class of an event that was, or will be, sent in another record. */
public record Label(@Nullable String model, String id, String label) {}
