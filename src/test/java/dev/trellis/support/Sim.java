package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.trellis.engine.Engine;
import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.engine.event.Arrival;
import dev.trellis.engine.event.Label;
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
import dev.trellis.engine.state.KeyedStore;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.model.Model;
import dev.trellis.service.wire.ValueReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Partitions of the engine in memory, each as if in a process of its own, with a clock that the test moves. Unless a test
 * gives it a cache, nearly every value goes through its bytes.
 */
public final class Sim {
    public static final long START = 1_700_000_000_000L;

    public final FixedModels models;
    public final List<Result> results = new ArrayList<>();
    public final ClassifierQuality quality = new ClassifierQuality();
    public final List<Partition> partitions = new ArrayList<>();
    public long now = START;
    public long watchedSince;

    /** The heap for objects from the next restart on. */
    public long cacheBytes;

    public boolean rerouted;

    private final ValueReader reader = new ValueReader(null, null);
    private final Map<List<Object>, byte[]> published = new LinkedHashMap<>();
    private long offset;

    /** Null until a test first commits. */
    private Transaction open;

    /** What the last commit made durable, and the input that has come since. */
    private record Transaction(
            List<Map<byte[], byte[]>> stores,
            List<Map<KeyedStore.Key, Long>> deadlines,
            Map<List<Object>, byte[]> shards,
            int results,
            List<Runnable> input) {}

    public Sim(int count, Model... given) {
        models = new FixedModels(given);
        IntStream.range(0, count).forEach(number -> partitions.add(new Partition(number)));
    }

    /** Sends an observation, written with single quotes. */
    public Sim send(String key, String json) {
        return send(key, Samples.json(json));
    }

    public Sim send(String key, byte[] value) {
        return handle(key, value, arrival -> {
            Observation observation = reader.observation(value, null);
            handler(key, observation.model()).observe(arrival, observation);
        });
    }

    public Sim send(String key, Event event) {
        return handle(key, null, arrival -> handler(key, null).observe(arrival, Observation.of(null, event)));
    }

    /** Sends each character as the field x. */
    public Sim symbols(String key, String symbols) {
        symbols.chars().forEach(symbol -> send(key, "{'values': {'x': '" + (char) symbol + "'}}"));
        return this;
    }

    public Sim end(String key) {
        return send(key, "{'end': true}");
    }

    public Sim label(String key, String id, String label) {
        return label(null, key, id, label);
    }

    public Sim label(String model, String key, String id, String label) {
        return handle(
                key, label.getBytes(UTF_8), arrival -> handler(key, model).label(arrival, new Label(null, id, label)));
    }

    private Sim handle(String key, byte[] value, Consumer<Arrival> action) {
        Origin origin = new Origin("in", 0, offset++, now, -1, value);
        Arrival arrival = new Arrival(key, origin, now, now, rerouted);
        return feed(() -> {
            try {
                action.accept(arrival);
            } catch (BadEvent bad) {
                results.add(new Result.Rejection(key, null, bad.reason(), bad.getMessage(), origin));
            }
        });
    }

    private Sim feed(Runnable input) {
        if (open != null) {
            open.input.add(input);
        }
        input.run();
        return this;
    }

    /** Commits all partitions' work so far, and opens the next transaction. */
    public Sim commit() {
        open = new Transaction(
                partitions.stream().map(one -> Map.copyOf(one.store)).toList(),
                partitions.stream().map(one -> Map.copyOf(one.deadlines)).toList(),
                new LinkedHashMap<>(published),
                results.size(),
                new ArrayList<>());
        return this;
    }

    /**
     * Aborts the open transaction as Kafka would. Stores, deadlines, shards and results go back to the last commit, the
     * heap is lost, and the input since then is handled again. Models and metrics are in no transaction, and stay.
     */
    public Sim abort() {
        assertThat(open).as("a commit to go back to").isNotNull();
        replace(published, open.shards);
        results.subList(open.results, results.size()).clear();
        for (Partition partition : partitions) {
            replace(partition.store, open.stores.get(partition.number));
            replace(partition.deadlines, open.deadlines.get(partition.number));
            partition.restart();
        }
        open.input.forEach(Runnable::run);
        return this;
    }

    private static <K, V> void replace(Map<K, V> map, Map<K, V> content) {
        map.clear();
        map.putAll(content);
    }

    private Handler handler(String key, String model) {
        return partitions
                .get(Math.floorMod(Objects.hashCode(key), partitions.size()))
                .engine
                .handler(model == null ? models.all().iterator().next() : models.require(model, null, 0));
    }

    /** Lets time pass with no backlog: deadlines fire, and what was learned is shared. */
    public Sim pass(long millis) {
        now += millis;
        long watermark = now;
        return feed(() -> partitions.forEach(partition -> partition.tidy(watermark)));
    }

    public <T extends Result> List<T> all(Class<T> type) {
        return results.stream().filter(type::isInstance).map(type::cast).toList();
    }

    public <T extends Result> T last(Class<T> type) {
        return all(type).get(all(type).size() - 1);
    }

    public List<Reason> reasons() {
        return all(Result.Rejection.class).stream()
                .map(Result.Rejection::reason)
                .toList();
    }

    /** The decoded state of each index, checking that the runs join up. */
    public List<String> path() {
        List<String> path = new ArrayList<>();
        long next = 0;
        for (Result.Run run : all(Result.Run.class)) {
            assertThat(run.from()).isEqualTo(next);
            path.addAll(Collections.nCopies((int) (run.to() - run.from() + 1), run.state()));
            next = run.closed() == null ? run.to() + 1 : 0;
        }
        return path;
    }

    public List<String> closings() {
        return all(Result.Run.class).stream()
                .map(Result.Run::closed)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The model as {@code model get} would give it. */
    public Model learned(String name) {
        return Engine.fold(models.find(name), readShards(models.find(name).lineage()));
    }

    private PublishedShards readShards(String lineage) {
        PublishedShards view = new PublishedShards();
        published.forEach((place, bytes) -> {
            if (place.get(0).equals(lineage)) {
                view.post((int) place.get(1), (long) place.get(2), bytes);
            }
        });
        return view;
    }

    /** One partition's store, deadlines and process. */
    public final class Partition implements CachedStore.Backing, Deadlines, ShardExchange, ResultSink, ModelMonitor {
        public final TreeMap<byte[], byte[]> store = new TreeMap<>(Arrays::compareUnsigned);
        public final Map<KeyedStore.Key, Long> deadlines = new HashMap<>();
        public Engine engine;
        public CachedStore cached;
        public int shardsSent;
        public int overflow;
        public int failedFits;

        private final int number;
        private final Map<String, PublishedShards> shardViews = new HashMap<>();

        Partition(int number) {
            this.number = number;
            restart();
        }

        /** Loses all that is on the heap. */
        public void restart() {
            shardViews.clear();
            cached = new CachedStore(this, true, cacheBytes);
            engine = new Engine(new Ports(cached, this, this, this));
            store.keySet().stream()
                    .map(key -> CachedStore.keyOf(key).model())
                    .distinct()
                    .toList()
                    .forEach(engine::resume);
        }

        /** Fires the deadlines that are due in the order of the service's index: by time, and then by key. */
        void tidy(long watermark) {
            List<Map.Entry<KeyedStore.Key, Long>> due = Map.copyOf(deadlines).entrySet().stream()
                    .filter(entry -> entry.getValue() <= watermark)
                    .sorted(Map.Entry.<KeyedStore.Key, Long>comparingByValue()
                            .thenComparing(entry -> CachedStore.bytesOf(entry.getKey()), Arrays::compareUnsigned))
                    .toList();
            for (Map.Entry<KeyedStore.Key, Long> entry : due) {
                deadlines.remove(entry.getKey());
                if (!engine.expire(models, entry.getKey(), entry.getValue(), watermark)) {
                    deadlines.put(entry.getKey(), entry.getValue());
                }
            }
            engine.tidy(models);
        }

        @Override
        public byte[] get(byte[] key) {
            return store.get(key);
        }

        @Override
        public void put(byte[] key, byte[] value) {
            store.compute(key, (same, before) -> value);
        }

        @Override
        public List<byte[]> keys(byte[] from, byte[] to, int limit) {
            return store.subMap(from, to).keySet().stream().limit(limit).toList();
        }

        @Override
        public void move(KeyedStore.Key key, long from, long to) {
            assertThat(deadlines.getOrDefault(key, NEVER)).isEqualTo(from);
            deadlines.compute(key, (same, before) -> to == NEVER ? null : to);
        }

        @Override
        public long watchedSince() {
            return watchedSince;
        }

        @Override
        public int partition() {
            return number;
        }

        @Override
        public void publish(String lineage, long shard, byte[] bytes) {
            shardsSent++;
            published.put(List.of(lineage, number, shard), bytes);
            partitions.stream()
                    .flatMap(other -> Stream.ofNullable(other.shardViews.get(lineage)))
                    .forEach(view -> view.post(number, shard, bytes));
        }

        @Override
        public void publish(Result result) {
            results.add(result);
        }

        @Override
        public PublishedShards published(String lineage) {
            return shardViews.computeIfAbsent(lineage, Sim.this::readShards);
        }

        @Override
        public ModelMonitor monitor(String model) {
            return this;
        }

        @Override
        public void judged(String predicted, String label, double probability) {
            quality.add(predicted, label, probability);
        }

        @Override
        public void overflowed(int symbols) {
            overflow += symbols;
        }

        @Override
        public void fitFailed() {
            failedFits++;
        }
    }
}
