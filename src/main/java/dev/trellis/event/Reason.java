package dev.trellis.event;

import java.util.Locale;

/** Why a record was rejected. */
public enum Reason {
    UNREADABLE,
    UNKNOWN_SCHEMA,
    NO_KEY,
    UNKNOWN_MODEL,
    BAD_VALUE,
    NO_FIELDS,
    IMPOSSIBLE,
    TOO_LARGE,
    DUPLICATE,
    LATE,
    FUTURE,
    CONFLICTING_LABEL,
    UNMATCHED_LABEL;

    /** The word in results and metrics. */
    public String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
