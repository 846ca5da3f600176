package dev.trellis.bench;

import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Decoder;
import dev.trellis.hmm.Filter;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Segment;
import dev.trellis.internal.field.Field;
import dev.trellis.support.RandomModels;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import smile.math.matrix.Matrix;
import smile.sequence.HMM;

/** Forward and Viterbi over one long sequence, and one Baum-Welch iteration over the same events in stretches. */
@State(Scope.Thread)
public class HmmBenchmark {
    static final int SEQUENCE = 1000;

    /** The type of model and its states. */
    @Param("categorical:16")
    public String shape;

    Hmm hmm;
    double[] rows;
    int count;
    private List<Map<String, Object>> maps;
    private int[] symbols;
    private HMM smile;
    private BaumWelch baumWelch;
    private ForkJoinPool oneThread;

    static HmmBenchmark of(String shape) {
        HmmBenchmark benchmark = new HmmBenchmark();
        benchmark.shape = shape;
        benchmark.setUp();
        return benchmark;
    }

    @Setup
    public void setUp() {
        String[] parts = shape.split(":", 2);
        hmm = RandomModels.standard(parts[0], Integer.parseInt(parts[1]));
        count = Math.max(200, Math.min(200_000, 200_000_000 / hmm.size() / hmm.size() / SEQUENCE * SEQUENCE));
        rows = RandomModels.events(hmm, count, 1);
        if (hmm.features().get(0).type().equals("categorical")) {
            symbols = Arrays.stream(rows).mapToInt(symbol -> (int) symbol).toArray();
            smile = new HMM(
                    hmm.start(),
                    Matrix.of(hmm.transitions()),
                    Matrix.of(hmm.features().get(0).table("probabilities")));
        }
        maps = IntStream.range(0, SEQUENCE).mapToObj(this::asMap).toList();
        int stretch = SEQUENCE * hmm.fields().size();
        oneThread = new ForkJoinPool(1);
        baumWelch = new BaumWelch(
                IntStream.iterate(0, at -> at < rows.length, at -> at + stretch)
                        .mapToObj(at -> RandomModels.block(
                                hmm, Arrays.copyOfRange(rows, at, Math.min(rows.length, at + stretch))))
                        .toList(),
                oneThread);
    }

    private Map<String, Object> asMap(int index) {
        Map<String, Object> event = new HashMap<>();
        List<Field> fields = hmm.fields();
        for (int i = 0; i < fields.size(); i++) {
            double value = rows[index * fields.size() + i];
            event.put(
                    fields.get(i).name(),
                    symbols == null
                            ? (Object) value
                            : fields.get(i).symbols().names().get((int) value));
        }
        return event;
    }

    @TearDown
    public void tearDown() {
        oneThread.shutdown();
    }

    /** Gives what the peers give: the log-likelihood, and a state for each event. */
    @Benchmark
    public double decode() {
        Decoder decoder = hmm.decoder();
        int[] path = new int[count];
        for (int index = 0, width = hmm.fields().size(); index < count; index++) {
            decoder.observe(rows, index * width, index);
            if (index % SEQUENCE == 0) {
                fill(path, decoder.decided());
            }
        }
        fill(path, decoder.finish());
        lastPath = path;
        return decoder.logLikelihood();
    }

    /** Keeps the path alive, so that the compiler cannot drop it. */
    public int[] lastPath;

    static void fill(int[] path, List<Segment> segments) {
        segments.forEach(segment -> Arrays.fill(path, (int) segment.from(), (int) segment.to() + 1, segment.state()));
    }

    /** The beliefs alone. */
    @Benchmark
    public double filter() {
        Filter filter = hmm.filter();
        for (int index = 0, width = hmm.fields().size(); index < count; index++) {
            filter.observe(rows, index * width, index);
        }
        return filter.logLikelihood();
    }

    /** The maps are few and used in turn, because a caller's event has just been built and is in the cache. */
    @Benchmark
    public double filterMaps() {
        Filter filter = hmm.filter();
        for (int index = 0; index < count; index++) {
            filter.observe(maps.get(index % SEQUENCE));
        }
        return filter.logLikelihood();
    }

    @Benchmark
    public double smileForward() {
        return smile.logp(symbols);
    }

    @Benchmark
    public int[] smileViterbi() {
        return smile.predict(symbols);
    }

    @Benchmark
    public Hmm iterate() {
        return baumWelch.step(hmm, null);
    }
}
