package dev.trellis.service;

/** Where to read a partition that the service has no usable committed offset for. */
public enum ResumePoint {
    EARLIEST,
    LATEST
}
