package dev.trellis.internal;

/** The stated limits. Together they keep every record that Trellis writes under a broker's default of 1 MiB. */
public final class Limits {
    public static final int RECORD_BYTES = 1_040_000;
    public static final int BATCH_ROWS = 100_000;
    public static final int KEY_BYTES = 1024;
    public static final int NESTING = 64;
    public static final int FIELDS = 4096;
    public static final int STATES = 2048;
    public static final int SYMBOLS = 1_000_000;
    public static final int CLASSES = 1000;
    public static final int CLASS_LENGTH = 128;

    /** The characters of a name: of a state, field, learned symbol or event id. */
    public static final int NAME_LENGTH = 256;

    /** With numbers and variances so bounded, no squared distance and no sum of them overflows. */
    public static final double NUMBER = 1e60;

    public static final double LEAST_VARIANCE = 1e-120;
    public static final int UNDECIDED_RUNS = 32_000;
    public static final int HELD_BYTES = 300_000;
    public static final int EXAMPLE_BYTES = 600_000;
    public static final int FRAME_PIXELS = 500_000;
    public static final int MODEL_BYTES = 128 << 20;
    public static final int MODEL_VALUES = 30_000_000;

    private Limits() {}
}
