package dev.trellis.support;

import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelId;
import dev.trellis.model.Model;
import dev.trellis.service.models.Models;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Models that a test puts in service itself. */
public final class FixedModels implements Models {
    private final Map<String, DeployedModel> active = new ConcurrentHashMap<>();
    private final Map<String, Integer> deletions = new ConcurrentHashMap<>();

    public FixedModels(Model... models) {
        Stream.of(models).forEach(this::put);
    }

    public void put(Model model) {
        DeployedModel before = active.get(model.name());
        ModelId id = new ModelId(model.name(), deletions.getOrDefault(model.name(), 0));
        boolean continues = before != null
                && model.definition().learns() != null
                && model.definition().learns().continues(before.base().definition(), before.lineage());
        active.put(
                model.name(),
                continues
                        ? new DeployedModel(id, model, before.lineage(), before.base())
                        : new DeployedModel(
                                id, model, "lineage-" + model.version() + "+".repeat(id.generation()), model));
    }

    public void delete(String name) {
        active.remove(name);
        deletions.merge(name, 1, Integer::sum);
    }

    /** Takes a model out of service without deleting it, as when it cannot be loaded. */
    public void withhold(String name) {
        active.remove(name);
    }

    @Override
    public DeployedModel find(String name) {
        return active.get(name);
    }

    @Override
    public Collection<DeployedModel> all() {
        return active.values();
    }

    @Override
    public boolean deleted(ModelId model) {
        return model.generation() < deletions.getOrDefault(model.name(), 0);
    }

    @Override
    public boolean superseded(ModelId model, String lineage) {
        return !active.get(model.name()).lineage().equals(lineage);
    }
}
