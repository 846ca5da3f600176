package dev.trellis.engine;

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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition's handlers, each for the version of its model that is in service. */
public final class Engine {
    private final Ports ports;
    private final Map<String, Running> running = new HashMap<>();

    private final Map<String, StepJournal> journals = new HashMap<>();

    private final Map<String, Sequences> abandoned = new HashMap<>();
    private final Set<Handler> swept = new HashSet<>();

    private record Running(Deployed deployed, Handler handler) {}

    public Engine(Ports ports) {
        this.ports = ports;
    }

    /** A model with what the partitions have published of their learning folded in. */
    public static Model fold(Deployed deployed, Board board) {
        States nothing = new CachedStates(CachedStates.Backing.EMPTY, false, 0);
        return new Engine(new Ports(nothing, Deadlines.NONE, Tallies.reading(board), result -> {}))
                .handler(deployed)
                .learned();
    }

    /** Brings a model's sequences up to date with what the partition's last owner noted. It writes nothing. */
    public void resume(String model) {
        journal(model);
    }

    private StepJournal journal(String model) {
        return journals.computeIfAbsent(
                model,
                name -> new StepJournal(name, ports.states(), ports.results().monitor(name)));
    }

    /** The one place that knows which handler a kind of model has. */
    private Handler create(Deployed deployed) {
        Definition definition = deployed.model().definition();
        if (definition instanceof HmmDefinition hmm) {
            return new HmmHandler(
                    deployed,
                    hmm,
                    ports,
                    ports.tallies().shared() && StepJournal.suits(hmm) ? journal(deployed.name()) : null);
        } else if (definition instanceof ClassifierDefinition classifier) {
            return new ClassifierHandler(deployed, classifier, ports);
        } else if (definition instanceof NetworkDefinition network) {
            return new NetworkHandler(deployed, network, ports.results());
        }
        return new IsingHandler(deployed, (IsingDefinition) definition, ports.results());
    }

    /** The handler for this version, which takes over from any other. */
    public Handler handler(Deployed deployed) {
        Running now = running.get(deployed.name());
        if (now == null || !now.deployed.equals(deployed)) {
            stop(deployed.name());
            journal(deployed.name()).switchTo(deployed.model().version());
            now = new Running(deployed, create(deployed));
            running.put(deployed.name(), now);
        }
        return now.handler;
    }

    private void stop(String model) {
        Running before = running.remove(model);
        if (before != null) {
            before.handler.tick();
            before.handler.close();
            swept.remove(before.handler);
        }
    }

    /** A deadline has passed. If its model is gone or is now of another kind, what waited for it is given up. */
    public void expire(@Nullable Deployed model, States.Key key, long deadline, long now) {
        if (model != null && handler(model).keeps(key.space())) {
            handler(model).expire(key, deadline, now);
        } else {
            abandon(key);
        }
    }

    /**
     * Shares what a model has learned, and clears away some of what a model of another kind left under its name.
     *
     * @return whether there may be more
     */
    public boolean tidy(Deployed model, int budget) {
        // Opening the handler also takes up the lessons that a crash left unshared.
        Handler handler = handler(model);
        handler.tick();
        boolean more = !swept.contains(handler)
                && Stream.of(States.Space.SEQUENCE, States.Space.KEPT_EVENT)
                        .anyMatch(space -> !handler.keeps(space) && clear(space, model.name(), budget));
        if (!more) {
            swept.add(handler);
        }
        return more;
    }

    /**
     * Clears away some of what a deleted model left behind. Its sequences end, with their tails published.
     *
     * @return whether there may be more
     */
    public boolean retire(String model, int budget) {
        stop(model);
        journal(model).switchTo(null);
        return Stream.of(States.Space.values()).anyMatch(space -> clear(space, model, budget));
    }

    private boolean clear(States.Space space, String model, int budget) {
        List<String> names = ports.states().names(space, model, "", budget);
        names.forEach(name -> abandon(new States.Key(space, model, name)));
        return names.size() == budget;
    }

    private void abandon(States.Key key) {
        switch (key.space()) {
            case SEQUENCE ->
                abandoned
                        .computeIfAbsent(key.model(), name -> new Sequences(name, ports.states()))
                        .abandon(key.name(), ports.results());
            case TALLY -> Ledger.withdraw(key.name(), ports.tallies());
            case KEPT_EVENT ->
                Optional.ofNullable(ports.states().get(key, KeptEvent.CODEC))
                        .ifPresent(kept -> kept.rejectEarly(
                                key,
                                Reason.UNKNOWN_MODEL,
                                "the model was deleted while the label waited for its event",
                                ports.results()));
            default -> {}
        }
        ports.states().delete(key);
    }

    /** The partition has left this process. */
    public void close() {
        running.values().forEach(one -> one.handler.close());
        running.clear();
    }
}
