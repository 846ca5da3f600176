package dev.trellis.bench;

import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Hmm;
import dev.trellis.support.RandomModels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Forward and Viterbi over events with times: a second apart, or under rates a random time apart. */
@State(Scope.Thread)
public class TimeBenchmark {
    static final int EVENTS = 2000;

    /** How time counts (plain, step or rates), the type of model and its states. */
    @Param("step:categorical:16")
    public String shape;

    Hmm hmm;
    double[] rows;
    long[] times;

    static TimeBenchmark of(String shape) {
        TimeBenchmark benchmark = new TimeBenchmark();
        benchmark.shape = shape;
        benchmark.setUp();
        return benchmark;
    }

    @Setup
    public void setUp() {
        String[] parts = shape.split(":", 3);
        Hmm plain = RandomModels.standard(parts[1], Integer.parseInt(parts[2]));
        if (parts[0].equals("rates")) {
            // One field is what msm takes best.
            plain = plain.with(
                    List.of(RandomModels.feature(parts[1], plain.size(), List.of("a"), new SplittableRandom(3))));
        }
        rows = RandomModels.events(plain, EVENTS, 1);
        hmm = switch (parts[0]) {
            case "step" -> plain.with(Map.of("step", "1s"));
            case "rates" -> withRates(plain);
            default -> plain;
        };
        SplittableRandom random = new SplittableRandom(2);
        times = new long[EVENTS];
        for (int index = 1; index < EVENTS; index++) {
            times[index] = times[index - 1]
                    + (parts[0].equals("rates") ? 1 + (long) (3.6e6 * random.nextExponential()) : 1000);
        }
    }

    private static Hmm withRates(Hmm plain) {
        double[][] rates = plain.transitions();
        IntStream.range(0, rates.length).forEach(state -> rates[state][state] = 0);
        Map<String, Object> keys = new HashMap<>(Map.of("rates", rates, "per", "1h"));
        keys.put("transitions", null);
        return plain.with(keys);
    }

    @Benchmark
    public double decode() {
        Decoder decoder = hmm.decoder();
        int[] path = new int[EVENTS];
        for (int index = 0, width = hmm.fields().size(); index < EVENTS; index++) {
            decoder.observe(rows, index * width, times[index]);
        }
        HmmBenchmark.fill(path, decoder.finish());
        lastPath = path;
        return decoder.logLikelihood();
    }

    /** Keeps the path alive, so that the compiler cannot drop it. */
    public int[] lastPath;
}
