package dev.trellis.model;

import dev.trellis.event.Event;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.Work;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a model of one kind consists of, apart from its name. */
public interface Definition {
    /** The word after {@code kind} in a file. */
    String kind();

    /** The fields that it reads from an event. */
    @Internal
    List<Field> fields();

    /** Whether a file that has no column for one of its fields is likely to be a mistake. */
    default boolean expectsEveryField() {
        return true;
    }

    /** The {@link Work} of one row. Where that depends on what has been learned, it is a cautious guess. */
    default double rowWork() {
        return 0;
    }

    /** The {@link Work} of a batch. */
    default double work(List<Event> rows) {
        return rows.size() * rowWork();
    }

    /** The most rows in a batch, however little work they are. */
    default int rowLimit() {
        return Limits.BATCH_ROWS;
    }

    /** How many rows a sender may put in a batch. */
    default int mostRows() {
        return Math.min(rowLimit(), Work.fitting(rowWork()));
    }

    /** Its entries in a file. */
    @Internal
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
