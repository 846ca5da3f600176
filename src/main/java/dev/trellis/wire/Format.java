package dev.trellis.wire;

/** How values are written. */
public enum Format {
    AVRO,
    JSON
}
