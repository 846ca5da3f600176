package dev.trellis.bench;

import dev.trellis.internal.codec.Packer;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkDefinition;
import dev.trellis.service.metrics.MetersBenchmark;
import dev.trellis.service.wire.EncodingBenchmark;
import dev.trellis.service.wire.Json;
import dev.trellis.support.RandomModels;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Times the library with JMH, and each peer straight after it on the same model and events. */
final class Library {
    private static final List<String> DECODED = List.of(
            "categorical:2",
            "categorical:3",
            "categorical:4",
            "categorical:7",
            "categorical:16",
            "categorical:33",
            "categorical:64",
            "categorical:256",
            "categorical:1024",
            "banded:64",
            "banded:1024",
            "gaussian:2",
            "gaussian:4",
            "gaussian:16",
            "gaussian:65",
            "full:5",
            "full:16",
            "mixture:4",
            "mixture:16",
            "poisson:9",
            "multinomial:9");

    private Library() {}

    /** Nanoseconds for one call: the best of five short runs, as for the peers, after a warm-up. */
    static double jmh(Class<?> type, String method, String shape) throws RunnerException {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(type.getName() + "." + method + "$")
                .param("shape", shape)
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .forks(1)
                .warmupIterations(2)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(5)
                .measurementTime(TimeValue.milliseconds(300))
                .jvmArgs("--add-modules=jdk.incubator.vector", "-XX:+UseParallelGC")
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        return new Runner(options.build())
                .runSingle()
                .getPrimaryResult()
                .getStatistics()
                .getMin();
    }

    private static List<String> or(List<String> given, List<String> usual) {
        return given.isEmpty() ? usual : given;
    }

    private static Path write(Path scratch, HmmBenchmark benchmark) throws IOException {
        ModelFiles.write(RandomModels.model("bench", benchmark.hmm), scratch.resolve("model.json"));
        Files.write(
                scratch.resolve("events.bin"),
                new Packer().putDoubles(benchmark.rows, benchmark.rows.length).toBytes());
        return scratch;
    }

    static void decode(Path scratch, List<String> shapes) throws Exception {
        Bench.row("Model", "States", "Trellis, ns", "hmmlearn, ns", "Smile, ns", "Ratio to the faster of each pass");
        for (String shape : or(shapes, DECODED)) {
            HmmBenchmark benchmark = HmmBenchmark.of(shape);
            double own = jmh(HmmBenchmark.class, "decode", shape) / benchmark.count;
            double[] hmmlearn = Bench.peer(scratch, "decode", write(scratch, benchmark));
            double logLikelihood = benchmark.decode();
            if (Math.abs(hmmlearn[2] - logLikelihood) > 1e-8 * Math.abs(logLikelihood)) {
                System.err.println(
                        shape + ": hmmlearn's log-likelihood is " + hmmlearn[2] + ", and Trellis's " + logLikelihood);
            }
            boolean symbols = benchmark.hmm.features().get(0).type().equals("categorical");
            double forward =
                    symbols ? jmh(HmmBenchmark.class, "smileForward", shape) / benchmark.count : Double.MAX_VALUE;
            double viterbi =
                    symbols ? jmh(HmmBenchmark.class, "smileViterbi", shape) / benchmark.count : Double.MAX_VALUE;
            Bench.row(
                    shape.replaceAll(":.*", ""),
                    benchmark.hmm.size(),
                    own,
                    hmmlearn[0] + hmmlearn[1],
                    symbols ? (Object) (forward + viterbi) : "",
                    Bench.ratio((Math.min(hmmlearn[0], forward) + Math.min(hmmlearn[1], viterbi)) / own));
        }
    }

    static void train(Path scratch, List<String> shapes) throws Exception {
        Bench.row("Model", "States", "Trellis, ns", "hmmlearn, ns", "Ratio");
        for (String shape : or(
                shapes,
                List.of(
                        "gaussian:4",
                        "gaussian:16",
                        "gaussian:64",
                        "categorical:4",
                        "categorical:16",
                        "categorical:64"))) {
            HmmBenchmark benchmark = HmmBenchmark.of(shape);
            double own = jmh(HmmBenchmark.class, "iterate", shape) / benchmark.count;
            double hmmlearn = Bench.peer(scratch, "train", write(scratch, benchmark), HmmBenchmark.SEQUENCE)[0];
            Bench.row(shape.replaceAll(":.*", ""), benchmark.hmm.size(), own, hmmlearn, Bench.ratio(hmmlearn / own));
        }
    }

    static void classify(Path scratch, List<String> shapes) throws Exception {
        Bench.row("Numbers:classes", "Trellis, ns", "MOA, ns", "Ratio");
        for (String shape : or(shapes, List.of("8:2", "20:5", "50:2", "50:10"))) {
            double own = jmh(ClassifierBenchmark.class, "trellis", shape) / ClassifierBenchmark.EVENTS;
            double moa = jmh(ClassifierBenchmark.class, "moa", shape) / ClassifierBenchmark.EVENTS;
            Bench.row(shape, own, moa, Bench.ratio(moa / own));
        }
    }

    static void network(Path scratch, List<String> files) throws Exception {
        Bench.row("Network", "Trellis, µs", "pyAgrum, µs", "Ratio");
        for (String file : or(files, List.of("examples/pump-faults.yaml"))) {
            Model model = ModelFiles.read(Path.of(file));
            ModelFiles.write(model, scratch.resolve("model.json"));
            Json.mapper()
                    .writeValue(scratch.resolve("evidence.json").toFile(), GraphBenchmark.evidence((NetworkDefinition)
                            model.definition()));
            double own = jmh(GraphBenchmark.class, "marginals", file) / GraphBenchmark.EVENTS;
            double agrum = Bench.peer(scratch, "network", scratch)[0];
            Bench.row(file, own / 1000, agrum / 1000, Bench.ratio(agrum / own));
        }
    }

    static void ising(Path scratch, List<String> sides) throws Exception {
        Bench.row("Side", "Trellis, ms", "SciPy, ms", "Ratio");
        for (String side : or(sides, List.of("1000"))) {
            Files.write(
                    scratch.resolve("pixels.bin"),
                    GraphBenchmark.picture(Integer.parseInt(side)).pixels());
            double own = jmh(GraphBenchmark.class, "cut", side);
            double scipy = Bench.peer(scratch, "ising", scratch, side)[0];
            Bench.row(side, own / 1e6, scipy / 1e6, Bench.ratio(scipy / own));
        }
    }

    static void maps(Path scratch, List<String> shapes) throws Exception {
        Bench.row("Model", "Rows, ns", "Maps, ns", "Cost");
        for (String shape : or(shapes, List.of("gaussian:4", "gaussian:16", "categorical:16"))) {
            int count = HmmBenchmark.of(shape).count;
            double rows = jmh(HmmBenchmark.class, "filter", shape) / count;
            double maps = jmh(HmmBenchmark.class, "filterMaps", shape) / count;
            Bench.row(shape, rows, maps, maps / rows);
        }
    }

    static void encode(Path scratch, List<String> unused) throws Exception {
        Bench.row("Writer", "One belief, ns");
        for (String writer : List.of("trellis", "buffered", "direct")) {
            Bench.row(writer, jmh(EncodingBenchmark.class, "belief", writer));
        }
    }

    static void metrics(Path scratch, List<String> unused) throws Exception {
        Bench.row("The meters of one HMM event, ns", jmh(MetersBenchmark.class, "event", "16"));
        Bench.row("One scrape, µs", jmh(MetersBenchmark.class, "scrape", "16") / 1000);
    }
}
