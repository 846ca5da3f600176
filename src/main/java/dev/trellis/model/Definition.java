package dev.trellis.model;

import dev.trellis.event.Limits;
import dev.trellis.feature.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a model of one kind consists of, apart from its name. */
public interface Definition {
    /** The word after {@code kind} in a file. */
    String kind();

    /** The fields that it reads from an event. */
    List<Field> fields();

    /** Whether a file that has no column for one of its fields is likely to be a mistake. */
    default boolean expectsEveryField() {
        return true;
    }

    /** The most rows in a batch. One record must not hold up its transaction for more than a few seconds. */
    default int mostRows() {
        return Limits.BATCH_ROWS;
    }

    /** The most rows in a batch, when each takes about so many multiplications. */
    static int rowsFor(long work) {
        return (int) Math.max(1, Math.min(Limits.BATCH_ROWS, 4_000_000_000L / (work + 1)));
    }

    /** Its entries in a file. */
    Document document();

    /** One line about it, for people. */
    String summary();

    /** How it learns as it runs, or null if it does not. */
    default @Nullable Learns learns() {
        return null;
    }

    /** Decides whether a new version carries on from what the service has learned under an earlier one. */
    interface Learns {
        /**
         * Whether the service's counts still apply.
         *
         * @param base the version that they began from
         * @param lineage the name under which they are kept
         */
        boolean continues(Definition base, String lineage);
    }
}
