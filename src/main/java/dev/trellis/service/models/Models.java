package dev.trellis.service.models;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelDirectory;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Reason;
import dev.trellis.internal.text.Text;
import java.util.Collection;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The models in service, as the topology sees them. */
public interface Models extends ModelDirectory {
    /** The model, once everything that was published before this input record has been read. */
    default @Nullable DeployedModel findFor(String name, TopicPartition partition, long offset) {
        return find(name);
    }

    Collection<DeployedModel> all();

    /** Why a model that was published could not be loaded here, or null. */
    default @Nullable String refusal(String name) {
        return null;
    }

    /** The model that a record names, or the default one. */
    default DeployedModel require(@Nullable String name, TopicPartition partition, long offset) {
        if (name == null) {
            throw new BadEvent(
                    Reason.UNKNOWN_MODEL, "the record names no model, and the service has no --default-model");
        }
        DeployedModel found = findFor(name, partition, offset);
        if (found == null) {
            String refusal = refusal(name);
            throw refusal != null
                    ? new BadEvent(Reason.TOO_LARGE, refusal)
                    : new BadEvent(Reason.UNKNOWN_MODEL, "there is no model " + Text.quote(name));
        }
        return found;
    }
}
