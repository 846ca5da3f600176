package dev.trellis.engine;

import dev.trellis.event.Reason;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One partition's handlers, each for the version of its model that is in service. */
public final class Engine {
    private final Ports ports;
    private final Map<String, Running> running = new HashMap<>();

    private final Map<String, StepJournal> journals = new HashMap<>();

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
        }
    }

    /**
     * Clears away some of what a deleted model left behind. Its sequences end, with their tails published.
     *
     * @return whether there may be more
     */
    public boolean retire(String model, int budget) {
        stop(model);
        journal(model).switchTo(null);
        Sequences sequences = new Sequences(model, ports.states());
        for (States.Space space : States.Space.values()) {
            List<String> names = ports.states().names(space, model, "", budget);
            for (String name : names) {
                States.Key key = new States.Key(space, model, name);
                if (space == States.Space.SEQUENCE) {
                    sequences.abandon(name, ports.results());
                } else if (space == States.Space.TALLY) {
                    Ledger.withdraw(name, ports.tallies());
                } else if (space == States.Space.KEPT_EVENT) {
                    Optional.ofNullable(ports.states().get(key, KeptEvent.CODEC))
                            .ifPresent(kept -> kept.rejectEarly(
                                    key,
                                    Reason.UNKNOWN_MODEL,
                                    "the model was deleted while the label waited for its event",
                                    ports.results()));
                }
                ports.states().delete(key);
            }
            if (names.size() == budget) {
                return true;
            }
        }
        journals.remove(model);
        return false;
    }

    /** The partition has left this process. */
    public void close() {
        running.values().forEach(one -> one.handler.close());
        running.clear();
    }
}
