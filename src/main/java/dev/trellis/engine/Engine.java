package dev.trellis.engine;

import dev.trellis.engine.classify.ClassifierHandler;
import dev.trellis.engine.classify.KeptEvent;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.infer.IsingHandler;
import dev.trellis.engine.infer.NetworkHandler;
import dev.trellis.engine.learn.LearningJournal;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.learn.ShardExchange;
import dev.trellis.engine.sequence.HmmHandler;
import dev.trellis.engine.sequence.StepJournal;
import dev.trellis.engine.sequence.StoredSequences;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.engine.state.ModelDirectory;
import dev.trellis.engine.state.ModelId;
import dev.trellis.event.Reason;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition's handlers, each for the version of its model that is in service. */
public final class Engine {
    /** How many stored values one call deletes at most, so that no transaction stalls. */
    private static final int CLEARED_AT_ONCE = 5000;

    private final Ports ports;
    private final Map<ModelId, Running> running = new HashMap<>();

    /** There is one for each model that has state here, or has had an event. */
    private final Map<ModelId, StepJournal> journals = new HashMap<>();

    private final Map<ModelId, StoredSequences> abandoned = new HashMap<>();
    private final Set<Handler> swept = new HashSet<>();

    private record Running(DeployedModel deployed, Handler handler) {}

    public Engine(Ports ports) {
        this.ports = ports;
    }

    /** A model that includes the statistics that all partitions have published. */
    public static Model fold(DeployedModel deployed, PublishedShards published) {
        KeyedStore nothing = new CachedStore(CachedStore.Backing.EMPTY, false, 0);
        return new Engine(new Ports(nothing, Deadlines.NONE, ShardExchange.reading(published), result -> {}))
                .handler(deployed)
                .learned();
    }

    /** Replays the step journal that the partition's last owner left for a model. It writes nothing. */
    public void resume(ModelId model) {
        journal(model);
    }

    private StepJournal journal(ModelId model) {
        return journals.computeIfAbsent(
                model, id -> new StepJournal(id, ports.store(), ports.results().monitor(id.name())));
    }

    /** The names of the models that have state here, or have had an event. */
    public Set<String> modelNames() {
        return journals.keySet().stream().map(ModelId::name).collect(Collectors.toSet());
    }

    /** The one place that knows which handler a kind of model has. */
    private Handler create(DeployedModel deployed) {
        Definition definition = deployed.model().definition();
        if (definition instanceof HmmDefinition hmm) {
            return new HmmHandler(deployed, hmm, ports, journal(deployed.id()));
        } else if (definition instanceof ClassifierDefinition classifier) {
            return new ClassifierHandler(deployed, classifier, ports);
        } else if (definition instanceof NetworkDefinition network) {
            return new NetworkHandler(deployed, network, ports.results());
        }
        return new IsingHandler(deployed, (IsingDefinition) definition, ports.results());
    }

    /** The handler for this version, which takes over from any other. */
    public Handler handler(DeployedModel deployed) {
        Running now = running.get(deployed.id());
        if (now == null || !now.deployed.equals(deployed)) {
            // First, so that the old sequences end before new ones of the same keys begin.
            List.copyOf(journals.keySet()).stream()
                    .filter(id -> id.name().equals(deployed.name())
                            && id.generation() < deployed.id().generation())
                    .forEach(this::retire);
            stop(deployed.id());
            journal(deployed.id()).switchTo(deployed.model().version());
            now = new Running(deployed, create(deployed));
            running.put(deployed.id(), now);
        }
        return now.handler;
    }

    private void stop(ModelId model) {
        Running before = running.remove(model);
        if (before != null) {
            before.handler.tick();
            before.handler.close();
            swept.remove(before.handler);
        }
    }

    private static @Nullable DeployedModel inService(ModelDirectory models, ModelId id) {
        DeployedModel model = models.find(id.name());
        return model != null && model.id().equals(id) ? model : null;
    }

    /** Whether a model's deadlines can be acted on. Those of a model that is neither in service nor deleted must wait. */
    public static boolean canExpire(ModelDirectory models, ModelId id) {
        return inService(models, id) != null || models.deleted(id);
    }

    /**
     * A deadline has passed. If its model was deleted or is now of another kind, the key's state is closed and deleted.
     *
     * @return false if the deadline must wait
     */
    public boolean expire(ModelDirectory models, KeyedStore.Key key, long deadline, long now) {
        DeployedModel model = inService(models, key.model());
        if (model == null && !models.deleted(key.model())) {
            return false;
        }
        if (model != null && handler(model).keeps(key.space())) {
            handler(model).expire(key, deadline, now);
        } else {
            abandon(key);
        }
        return true;
    }

    /**
     * Shares what the models have learned, and clears away some of the state that nothing needs any longer.
     *
     * @return whether there may be more to clear away
     */
    public boolean tidy(ModelDirectory models) {
        boolean more = false;
        for (ModelId id : List.copyOf(journals.keySet())) {
            DeployedModel model = inService(models, id);
            more |= model != null ? tidy(models, model) : models.deleted(id) && retire(id);
        }
        return more;
    }

    private boolean tidy(ModelDirectory models, DeployedModel model) {
        // Opening the handler also replays the training examples that a crash left unpublished.
        Handler handler = handler(model);
        handler.tick();
        boolean more = !swept.contains(handler)
                && (clearOtherKinds(handler, model.id()) || clearSuperseded(models, model) || handler.revisit());
        if (!more) {
            swept.add(handler);
        }
        return more;
    }

    private boolean clearOtherKinds(Handler handler, ModelId model) {
        return Stream.of(KeyedStore.Space.SEQUENCE, KeyedStore.Space.STATUS, KeyedStore.Space.KEPT_EVENT)
                .anyMatch(space -> !handler.keeps(space) && clear(space, model));
    }

    private boolean clearSuperseded(ModelDirectory models, DeployedModel model) {
        return Stream.of(KeyedStore.Space.TALLY, KeyedStore.Space.JOURNAL)
                .anyMatch(space -> ports.store().names(space, model.id(), "", Integer.MAX_VALUE).stream()
                        .map(LearningJournal::lineageOf)
                        .distinct()
                        .filter(lineage -> !lineage.equals(model.lineage()) && models.superseded(model.id(), lineage))
                        .anyMatch(lineage -> clear(space, model.id(), lineage + "/")));
    }

    /** Clears away some of what a deleted model left behind. Its sequences end, with their tails published. */
    private boolean retire(ModelId model) {
        stop(model);
        journal(model).switchTo(null);
        boolean more = Stream.of(KeyedStore.Space.values()).anyMatch(space -> clear(space, model));
        if (!more) {
            journals.remove(model);
            abandoned.remove(model);
        }
        return more;
    }

    private boolean clear(KeyedStore.Space space, ModelId model) {
        return clear(space, model, "");
    }

    /** Returns whether there may be more. */
    private boolean clear(KeyedStore.Space space, ModelId model, String prefix) {
        List<String> names = ports.store().names(space, model, prefix, CLEARED_AT_ONCE);
        names.forEach(name -> abandon(new KeyedStore.Key(space, model, name)));
        return names.size() == CLEARED_AT_ONCE;
    }

    /** Whether a later model of the same name has a sequence for the key already. */
    private boolean isSucceeded(KeyedStore.Key key) {
        return journals.keySet().stream()
                .filter(id -> id.name().equals(key.model().name())
                        && id.generation() > key.model().generation())
                .anyMatch(id -> new StoredSequences(id, ports.store())
                        .find(key.name(), 0)
                        .isPresent());
    }

    private void abandon(KeyedStore.Key key) {
        switch (key.space()) {
            case SEQUENCE ->
                abandoned
                        .computeIfAbsent(key.model(), id -> new StoredSequences(id, ports.store()))
                        .abandon(key.name(), isSucceeded(key), ports.results());
            case TALLY -> LearningJournal.withdraw(key.name(), ports.exchange());
            case KEPT_EVENT ->
                Optional.ofNullable(ports.store().get(key, KeptEvent.CODEC))
                        .ifPresent(kept -> kept.rejectEarly(
                                key,
                                Reason.UNKNOWN_MODEL,
                                "the model was deleted while the label waited for its event",
                                ports.results()));
            default -> {}
        }
        ports.store().delete(key);
    }

    /** The partition has left this process. */
    public void close() {
        running.values().forEach(one -> one.handler.close());
        running.clear();
    }
}
