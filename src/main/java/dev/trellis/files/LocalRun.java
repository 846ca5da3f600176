package dev.trellis.files;

import dev.trellis.engine.Board;
import dev.trellis.engine.CachedStates;
import dev.trellis.engine.Deadlines;
import dev.trellis.engine.Deployed;
import dev.trellis.engine.Engine;
import dev.trellis.engine.Handler;
import dev.trellis.engine.Ports;
import dev.trellis.engine.Results;
import dev.trellis.engine.States;
import dev.trellis.engine.Tallies;
import dev.trellis.event.Arrival;
import dev.trellis.event.Event;
import dev.trellis.event.Observation;
import dev.trellis.event.Origin;
import dev.trellis.event.Result;
import dev.trellis.model.Model;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A model's handler on ports that need no broker. It is the same handler that the service runs. */
public final class LocalRun implements AutoCloseable {
    private final SpillStore store = new SpillStore();
    private final String file;
    private final long now = System.currentTimeMillis();
    private final Handler handler;

    /**
     * A run with nothing in it yet.
     *
     * @param results receives each result; a rejection's offset is the tag of its row
     */
    public LocalRun(Model model, String file, Consumer<Result> results) {
        this.file = file;
        handler = new Engine(new Ports(states(4), Deadlines.NONE, Tallies.reading(new Board()), new Results() {
                    @Override
                    public void publish(Result result) {
                        results.accept(result);
                    }

                    @Override
                    public boolean urgent() {
                        return false;
                    }
                }))
                .handler(Deployed.alone(model));
    }

    /** Keyed state that takes at most one part in so many of the heap, and spills the rest. */
    States states(int parts) {
        return new CachedStates(store, false, Runtime.getRuntime().maxMemory() / parts);
    }

    /** Handles an event, which results refer to by the tag. */
    public void observe(@Nullable String key, Event event, long tag) {
        handler.observe(arrival(key, tag), Observation.of(null, event));
    }

    public void end(String key) {
        handler.observe(arrival(key, -1), Observation.end(null));
    }

    private Arrival arrival(@Nullable String key, long tag) {
        return new Arrival(key, new Origin(file, 0, tag, Event.NO_TIME, -1, null), now, now, false);
    }

    public Model learned() {
        return handler.learned();
    }

    @Override
    public void close() {
        store.close();
    }
}
