package dev.trellis.support;

import dev.trellis.engine.Deployed;
import dev.trellis.model.Model;
import dev.trellis.streams.Models;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Models that a test puts in service itself. Versions of one name share a lineage. */
public final class FixedModels implements Models {
    private final Map<String, Deployed> active = new ConcurrentHashMap<>();
    private final Set<String> deleted = new HashSet<>();

    public FixedModels(Model... models) {
        Stream.of(models).forEach(this::put);
    }

    public void put(Model model) {
        Deployed before = active.get(model.name());
        boolean continues = before != null
                && model.definition().learns() != null
                && model.definition().learns().continues(before.base().definition(), before.lineage());
        active.put(
                model.name(),
                continues
                        ? new Deployed(model, before.lineage(), before.base())
                        : new Deployed(model, "lineage-" + model.version(), model));
        deleted.remove(model.name());
    }

    public void delete(String name) {
        active.remove(name);
        deleted.add(name);
    }

    @Override
    public Deployed find(String name) {
        return active.get(name);
    }

    @Override
    public Collection<Deployed> all() {
        return active.values();
    }

    @Override
    public boolean deleted(String name) {
        return deleted.contains(name);
    }
}
