package dev.trellis.streams;

import dev.trellis.engine.Deployed;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.event.Text;
import java.util.Collection;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The models in service, as the topology sees them. */
public interface Models {
    /** The model, as far as the models topic has been read. */
    @Nullable
    Deployed find(String name);

    /** The model, once everything that was published before this input record has been read. */
    default @Nullable Deployed findFor(String name, TopicPartition partition, long offset) {
        return find(name);
    }

    Collection<Deployed> all();

    /** Whether the model was deleted, as opposed to never having been heard of. */
    boolean deleted(String name);

    /** The model that a record names, or the default one. */
    default Deployed require(@Nullable String name, TopicPartition partition, long offset) {
        if (name == null) {
            throw new BadEvent(
                    Reason.UNKNOWN_MODEL, "the record names no model, and the service has no --default-model");
        }
        Deployed found = findFor(name, partition, offset);
        if (found == null) {
            throw new BadEvent(Reason.UNKNOWN_MODEL, "there is no model " + Text.quote(name));
        }
        return found;
    }
}
