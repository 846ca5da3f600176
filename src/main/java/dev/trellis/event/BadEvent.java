package dev.trellis.event;

import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;

/** An event that cannot be used. It is thrown before anything has changed. */
public final class BadEvent extends UserError {
    private static final long serialVersionUID = 1;

    private final Reason reason;

    public BadEvent(Reason reason, String message) {
        super(message);
        this.reason = reason;
    }

    public Reason reason() {
        return reason;
    }

    /** Returns a name, refusing one past the limit. */
    @Internal
    public static String requireShort(String what, String name) {
        if (name.length() > Limits.NAME_LENGTH) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    what + " has " + name.length() + " characters; the limit is " + Limits.NAME_LENGTH);
        }
        return name;
    }
}
