package dev.trellis.service.models;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.model.Model;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Loads stored versions while the heap has room for them. Loading one that does not fit would end the process at every start. */
final class ModelLoader {
    private final Map<ModelLog.Version, Model> loaded = new HashMap<>();
    private final Map<ModelLog.Version, String> refusals = new HashMap<>();
    private long room;

    /** Loads as many of the versions as fit into the given bytes of heap. */
    ModelLoader(ModelLog log, List<ModelLog.Version> versions, long room) {
        this.room = room;
        log.read(
                versions.stream()
                        .filter(version -> fits(version, log.bytes(version)))
                        .toList(),
                (version, json) -> {
                    if (fits(version, log.bytes(version) + ModelMemory.toLoad(json))) {
                        keep(version, ModelLog.parse(version, json));
                    }
                });
    }

    private void keep(ModelLog.Version version, Model model) {
        long bytes = ModelMemory.loaded(model.definition());
        if (fits(version, bytes)) {
            room -= bytes;
            loaded.put(version, model);
        }
    }

    private boolean fits(ModelLog.Version version, long bytes) {
        if (bytes > room) {
            refusals.put(
                    version,
                    "version " + version.hash() + " of the model " + version.name() + " needs at least " + (bytes >> 20)
                            + " MiB, and " + (Math.max(0, room) >> 20)
                            + " MiB are left of the half of the heap that models may take."
                            + " Raise -Xmx in JAVA_OPTS, or roll the model back or delete it");
        }
        return bytes <= room;
    }

    /** Why an entry's active release was not loaded, if it was not. */
    Optional<String> refusal(ModelEntry entry) {
        return entry.activeVersions().stream()
                .flatMap(version -> Stream.ofNullable(refusals.get(version)))
                .findFirst();
    }

    DeployedModel deploy(ModelEntry entry) {
        return entry.deploy(loaded);
    }
}
