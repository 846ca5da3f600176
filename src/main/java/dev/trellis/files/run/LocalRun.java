package dev.trellis.files.run;

import dev.trellis.engine.Engine;
import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.Handler;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.Ports;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.engine.learn.ShardExchange;
import dev.trellis.engine.state.CachedStore;
import dev.trellis.engine.state.Deadlines;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.Event;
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
     * Starts with empty state.
     *
     * @param results receives each result; a rejection's offset is the tag of its row
     */
    public LocalRun(Model model, String file, Consumer<Result> results) {
        this(model, file, results, ModelMonitor.NONE, false);
    }

    /** With {@code urgent}, each decoded run comes as soon as it is final, as in the service. */
    LocalRun(Model model, String file, Consumer<Result> results, ModelMonitor monitor, boolean urgent) {
        this.file = file;
        Ports ports = new Ports(
                newStore(4),
                Deadlines.NONE,
                ShardExchange.reading(new PublishedShards()),
                new Sink(results, monitor, urgent));
        handler = new Engine(ports).handler(DeployedModel.alone(model));
    }

    private record Sink(Consumer<Result> results, ModelMonitor modelMonitor, boolean urgent) implements ResultSink {
        @Override
        public void publish(Result result) {
            results.accept(result);
        }

        @Override
        public ModelMonitor monitor(String model) {
            return modelMonitor;
        }
    }

    /** A store that uses at most 1/{@code parts} of the heap, and spills the rest to disk. */
    KeyedStore newStore(int parts) {
        return new CachedStore(store, false, Runtime.getRuntime().maxMemory() / parts);
    }

    /** Handles an event, which results refer to by the tag. */
    public void observe(@Nullable String key, Event event, long tag) {
        observe(key, event, tag, Event.NO_TIME);
    }

    /** Handles an event that came in a record with this timestamp. */
    void observe(@Nullable String key, Event event, long tag, long timestamp) {
        handler.observe(arrival(key, tag, timestamp), Observation.of(null, event));
    }

    public void end(String key) {
        handler.observe(arrival(key, -1, Event.NO_TIME), Observation.end(null));
    }

    private Arrival arrival(@Nullable String key, long tag, long timestamp) {
        return new Arrival(key, new Origin(file, 0, tag, timestamp, -1, null), now, now, false);
    }

    public Model learned() {
        return handler.learned();
    }

    @Override
    public void close() {
        store.close();
    }
}
