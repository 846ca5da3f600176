package dev.trellis.files.read;

import dev.trellis.event.Event;

/**
 * An event from a file.
 *
 * @param key empty if the file has no keys
 */
public record EventRow(long line, String key, Event event) {}
