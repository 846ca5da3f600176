package dev.trellis.engine.state;

import org.jspecify.annotations.Nullable;

/** What has become of the models that a partition has state for. State is only erased on a positive answer. */
public interface ModelDirectory {
    /** The version in service under a name. */
    @Nullable
    DeployedModel find(String name);

    /** Whether this generation was deleted, as opposed to being unknown here or impossible to load. */
    boolean deleted(ModelId model);

    /** Whether what was learned under a lineage is neither in use nor one rollback away. */
    boolean superseded(ModelId model, String lineage);
}
