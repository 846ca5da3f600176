package dev.trellis.bench;

import dev.trellis.internal.text.Text;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Child;
import dev.trellis.support.RandomModels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Times whole commands beside Python scripts that read and write the same files. Each is pinned to one processor. */
final class Commands {
    private static final int ROWS = 5_000_000;
    private static final int ITERATIONS = 10;

    private Commands() {}

    private record Cost(double seconds, long mebibytes) {}

    static void run(Path scratch, List<String> only) throws Exception {
        Path model = scratch.resolve("model.json");
        Path events = scratch.resolve("events.csv");
        Path labelled = scratch.resolve("labelled.csv");
        Path small = scratch.resolve("small.csv");
        Path classifier = Files.writeString(
                scratch.resolve("classifier.yaml"),
                "{name: c, kind: classifier, features: [{type: gaussian, fields: [a, b, c, d]}]}");
        ModelFiles.write(RandomModels.model("bench", RandomModels.standard("gaussian", 4)), model);
        simulate(model, events, "--events", ROWS, "--keys", 1000, "--no-labels");
        simulate(model, labelled, "--events", ROWS / 10, "--seed", 2);
        simulate(model, small, "--events", 100, "--no-labels");
        Map<String, List<List<Object>>> rows = new LinkedHashMap<>();
        rows.put("decode", List.of(List.of("decode", model, events), List.of("decode", model, events)));
        rows.put(
                "train",
                List.of(
                        List.of(
                                "train",
                                "--plain",
                                model,
                                events,
                                "--iterations",
                                ITERATIONS,
                                "--tolerance",
                                0,
                                "--threads",
                                1,
                                "-o",
                                scratch.resolve("fit.json")),
                        List.of("train", model, events, ITERATIONS)));
        rows.put(
                "classify",
                List.of(
                        List.of("classify", classifier, events, "--train", labelled),
                        List.of("classify", labelled, events)));
        rows.put("small", List.of(List.of("decode", model, small), List.of("decode", model, small)));
        Bench.row("Command", "Trellis, s", "Python, s", "Ratio", "Trellis, MiB", "Python, MiB");
        for (String name : only.isEmpty() ? rows.keySet() : only) {
            int runs = name.equals("small") ? 5 : 1;
            Cost own = cost(
                    scratch,
                    runs,
                    Stream.concat(Stream.of("bin/trellis"), rows.get(name).get(0).stream())
                            .toList());
            Cost peer = cost(
                    scratch,
                    runs,
                    Bench.python("commands.py", rows.get(name).get(1).toArray()));
            Bench.row(
                    name,
                    own.seconds,
                    peer.seconds,
                    Bench.ratio(peer.seconds / own.seconds),
                    own.mebibytes,
                    peer.mebibytes);
        }
    }

    private static void simulate(Path model, Path file, Object... flags) {
        Child.trellis(
                        model.resolveSibling("simulate.log"),
                        "",
                        Stream.concat(Stream.of("simulate", model, "-o", file), Stream.of(flags))
                                .toArray())
                .finish();
    }

    /** The quickest of some runs. */
    private static Cost cost(Path scratch, int runs, List<?> command) throws Exception {
        Cost best = new Cost(Double.MAX_VALUE, 0);
        for (int run = 0; run < runs; run++) {
            Path output = scratch.resolve("output");
            Files.deleteIfExists(output);
            long start = System.nanoTime();
            Child child = new Child(
                    output,
                    Map.of(),
                    Stream.concat(Stream.of("taskset", "-c", "0"), command.stream())
                            .toList());
            long peak = 0;
            for (; child.isAlive(); Thread.sleep(5)) {
                peak = Math.max(peak, child.peakMebibytes());
            }
            if (child.finish() != 0) {
                throw new IllegalStateException(Text.excerpt(child.output(), 2000));
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            best = seconds < best.seconds ? new Cost(seconds, peak) : best;
        }
        return best;
    }
}
