package dev.trellis.bench;

import dev.trellis.engine.event.Observation;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.files.run.LocalRun;
import dev.trellis.hmm.Simulator;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.ObjIntConsumer;
import java.util.random.RandomGenerator;

/**
 * The part of the fault harness's input that raises alerts: keys that have wild readings, fall quiet for a while, and
 * end. Their model is never swapped, because a new version restarts a key's history of surprise at an event that the
 * oracle cannot know.
 */
final class WatchedKeys {
    static final Model MODEL = ModelFiles.parse("""
            name: watched
            kind: hmm
            states: [low, high]
            start: [0.5, 0.5]
            transitions: [[0.95, 0.05], [0.05, 0.95]]
            features: [{type: gaussian, fields: [x], means: [[0], [3]], variances: [[1], [1]]}]
            publish: [changes, alerts, states]
            silentAfter: 1s
            """);

    private static final int KEYS = 24;
    private static final int EVENTS_A_WILD_READING = 100;
    private static final int EVENTS_AN_END = 600;

    /** A quarter of the keys are quiet at a time, for this many events of all the traffic. */
    private static final int QUIET_SPELL = 10_000;

    /** What an undisturbed run raises. */
    final List<Result.Alert> anomalies = new ArrayList<>();

    /** The keys whose sequence has not been ended. */
    final Set<String> open = new HashSet<>();

    /** How many of each key's sequences have been ended. */
    final Map<String, Integer> ends = new HashMap<>();

    private final LocalRun oracle = new LocalRun(MODEL, "oracle", this::expect);
    private final RandomGenerator random;
    private final Simulator simulator;
    private final ObjIntConsumer<Observation> sender;

    /** The sender is given each observation, and the number of its key. */
    WatchedKeys(long seed, ObjIntConsumer<Observation> sender) {
        this.sender = sender;
        random = new SplittableRandom(seed).split();
        simulator = new Simulator(MODEL.hmm(), KEYS, seed);
    }

    static String name(int key) {
        return "w" + key;
    }

    private void expect(Result result) {
        if (result instanceof Result.Alert alert) {
            anomalies.add(alert);
        }
    }

    /** Sends the next record. Its place in the traffic is its event's time, by which the audit knows it. */
    void step(long place) {
        int key = random.nextInt(KEYS);
        if ((key + place / QUIET_SPELL) % 4 == 0) {
            key = (key + 1) % KEYS;
        }
        if (random.nextInt(EVENTS_AN_END) == 0) {
            end(key);
        } else {
            observe(key, new Event(place, null, null, reading(key)));
        }
    }

    private Values reading(int key) {
        return random.nextInt(EVENTS_A_WILD_READING) == 0
                ? Values.of(Map.of("x", random.nextDouble(20, 200)))
                : simulator.next(key).values();
    }

    private void observe(int key, Event event) {
        open.add(name(key));
        oracle.observe(name(key), event, 0);
        sender.accept(Observation.of(MODEL.name(), event), key);
    }

    private void end(int key) {
        if (open.remove(name(key))) {
            ends.merge(name(key), 1, Integer::sum);
        }
        oracle.end(name(key));
        sender.accept(Observation.end(MODEL.name()), key);
    }

    /** Ends every other key. The rest have one more event, and must then go silent again. */
    void finish(long place) {
        for (int key = 0; key < KEYS; key += 2) {
            end(key);
            observe(key + 1, new Event(place, null, null, reading(key + 1)));
        }
        oracle.close();
    }
}
