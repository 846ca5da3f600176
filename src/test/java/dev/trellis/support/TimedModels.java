package dev.trellis.support;

import dev.trellis.hmm.Hmm;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Small models that use time and derived inputs, and random events for them. */
public final class TimedModels {
    public static final String MOVES = "transitions: [[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0, 0.3, 0.7]]";
    public static final String STEP = MOVES + ", step: 1s";
    public static final String RATES = "rates: [[0, 0.3, 0], [0, 0, 0.3], [0.1, 0.05, 0]], per: 1s";
    public static final String BY_SHIFT = STEP
            + ", transitionsBy: {field: shift, tables: {night: [[0.5, 0.5, 0], [0.5, 0.25, 0.25], [0.1, 0.1, 0.8]]}}";
    public static final String LEVEL =
            "{type: gaussian, fields: [x], means: [[-1], [0], [1.5]], variances: [[1], [2], [1]]}";

    /** Every step that has a memory, and an autoregression. */
    public static final String DERIVED = """
        inputs: {before: {from: x, apply: [hold, previous]}, load: {from: total, apply: [rate, {mean: 3}]},
          drift: {from: x, apply: [{baseline: 5}, difference]}},
        features: [{type: regression, fields: [x], given: [before], intercepts: [-1, 0, 1], slopes: [[0.5], [0], [-0.3]], variances: [1, 2, 1]},
          {type: gaussian, fields: [load, drift], means: [[1, 0], [2, 0], [4, 1]], variances: [[4, 3], [4, 2], [9, 4]]}]""";

    private TimedModels() {}

    /** Each way of moving. */
    public static Stream<String> dynamics() {
        return Stream.of(MOVES, STEP, RATES, BY_SHIFT);
    }

    /** Three states, with these keys. */
    public static Model model(String keys) {
        return ModelFiles.parse("{name: m, kind: hmm, states: [a, b, c], start: [0.5, 0.3, 0.2], " + keys + "}");
    }

    public static Hmm ofLevel(String dynamics) {
        return model(dynamics + ", features: [" + LEVEL + "]").hmm();
    }

    /** Events with irregular gaps, outages, missing readings and a counter that is sometimes reset. */
    public static List<Map<String, Object>> events(int count, long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        List<Map<String, Object>> events = new ArrayList<>();
        for (long time = 0, total = 0; events.size() < count; ) {
            time += 1 + random.nextInt(random.nextInt(6) == 0 ? 40_000 : 2500);
            total = random.nextInt(9) + (random.nextInt(15) == 0 ? 0 : total);
            Map<String, Object> event = new HashMap<>(
                    Map.of("time", time, "total", total, "shift", random.nextBoolean() ? "day" : "night"));
            event.put("x", random.nextInt(8) == 0 ? null : 1.5 * random.nextGaussian());
            events.add(event);
        }
        return events;
    }
}
