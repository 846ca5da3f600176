package dev.trellis.bench;

import dev.trellis.graph.Bitmap;
import dev.trellis.graph.Method;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkDefinition;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** All marginals of a network for each event, and the exact cut of a picture. */
@State(Scope.Thread)
public class GraphBenchmark {
    static final int EVENTS = 200;

    /** A network's file, or the side of a picture. */
    @Param("1000")
    public String shape;

    private Method.Solver solver;
    private int[][] evidence;
    private int[] query;
    private Bitmap noisy;

    /** Evidence drawn from the network itself, on about one variable in five. */
    static int[][] evidence(NetworkDefinition network) {
        RandomGenerator random = new SplittableRandom(1);
        Method.Solver solver = network.method().solver();
        return Stream.generate(() -> {
                    int[] evidence = network.graph().noEvidence();
                    for (int variable = 0; variable < evidence.length; variable++) {
                        if (random.nextInt(5) == 0) {
                            evidence[variable] = Probabilities.draw(
                                    solver.answer(evidence, new int[] {variable}, false)
                                            .marginals()[0],
                                    random);
                        }
                    }
                    return evidence;
                })
                .limit(EVENTS)
                .toArray(int[][]::new);
    }

    /** Wavy blobs, with one pixel in ten flipped. */
    static Bitmap picture(int side) {
        RandomGenerator random = new SplittableRandom(1);
        byte[] pixels = new byte[side * side];
        for (int i = 0; i < pixels.length; i++) {
            int x = i % side;
            int y = i / side;
            boolean black = Math.sin(x / 23.0) + Math.cos(y / 17.0) + Math.sin((x + y) / 41.0) > 0.4;
            pixels[i] = (byte) (black != (random.nextInt(10) == 0) ? 1 : -1);
        }
        return new Bitmap(side, side, pixels);
    }

    @Setup
    public void setUp() {
        if (shape.matches("\\d+")) {
            noisy = picture(Integer.parseInt(shape));
            return;
        }
        NetworkDefinition network =
                (NetworkDefinition) ModelFiles.read(Path.of(shape)).definition();
        solver = network.method().solver();
        evidence = evidence(network);
        query = network.queried();
    }

    @Benchmark
    public void marginals(Blackhole results) {
        for (int[] event : evidence) {
            results.consume(solver.answer(event, query, false));
        }
    }

    @Benchmark
    public Bitmap cut() {
        return IsingDefinition.USUAL.cut(noisy);
    }
}
