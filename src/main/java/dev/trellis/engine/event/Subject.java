package dev.trellis.engine.event;

import org.jspecify.annotations.Nullable;

/** What a result is about: the key, and the model and version that produced it. */
public record Subject(@Nullable String key, String model, String version) {}
