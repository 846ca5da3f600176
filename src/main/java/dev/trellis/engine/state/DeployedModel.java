package dev.trellis.engine.state;

import dev.trellis.engine.event.Subject;
import dev.trellis.model.Model;
import org.jspecify.annotations.Nullable;

/**
 * A model in service.
 *
 * @param lineage the name under which its learning is kept; versions that learn on from each other share it
 * @param base the version that the learning began from
 */
public record DeployedModel(ModelId id, Model model, String lineage, Model base) {
    /** A model that begins its own lineage. */
    public static DeployedModel alone(Model model) {
        return new DeployedModel(ModelId.first(model.name()), model, model.version(), model);
    }

    public String name() {
        return model.name();
    }

    public Subject subject(@Nullable String key) {
        return new Subject(key, model.name(), model.version());
    }
}
