package dev.trellis.service.wire;

/** How values are written. */
public enum Format {
    AVRO,
    JSON
}
