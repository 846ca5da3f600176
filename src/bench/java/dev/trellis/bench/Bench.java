package dev.trellis.bench;

import dev.trellis.event.UserError;
import dev.trellis.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** Runs a benchmark by name, and prints its table. Further arguments choose its rows or name its files. */
public final class Bench {
    private Bench() {}

    private interface Suite {
        void run(Path scratch, List<String> arguments) throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        Map<String, Suite> suites = new TreeMap<>(Map.of(
                "decode",
                Library::decode,
                "train",
                Library::train,
                "classify",
                Library::classify,
                "network",
                Library::network,
                "ising",
                Library::ising,
                "metrics",
                Library::metrics,
                "commands",
                Commands::run,
                "service",
                Pipelines::throughput,
                "latency",
                Pipelines::latency));
        suites.putAll(Map.of(
                "faults",
                Faults::run,
                "restarts",
                Restarts::run,
                "scale",
                Scale::run,
                "encode",
                Library::encode,
                "time",
                Time::run,
                "maps",
                Library::maps));
        if (arguments.length == 0 || !suites.containsKey(arguments[0])) {
            System.err.println("usage: bin/bench " + String.join("|", suites.keySet()) + " [ARGUMENT...]");
            System.exit(2);
        }
        Path scratch = Files.createTempDirectory("trellis-bench");
        try {
            suites.get(arguments[0]).run(scratch, List.of(arguments).subList(1, arguments.length));
        } catch (RuntimeException e) {
            System.err.println((e instanceof UserError ? e.getMessage() : e) + "\nThe logs are in " + scratch);
            System.exit(1);
        }
        PathUtils.deleteDirectory(scratch);
        System.exit(0);
    }

    /** Prints a row of a Markdown table. */
    static void row(Object... cells) {
        System.out.println(Stream.of(cells)
                .map(cell -> cell instanceof Double number
                        ? String.format(Locale.ROOT, number < 10 ? "%.2f" : "%,.0f", number)
                        : cell.toString())
                .collect(Collectors.joining(" | ", "| ", " |")));
    }

    static String ratio(double ratio) {
        return String.format(Locale.ROOT, "%.1fx", ratio);
    }

    /** The command line of a Python peer on one thread. PYTHON names an interpreter that has the peers installed. */
    static List<Object> python(String script, Object... arguments) {
        return Stream.concat(
                        Stream.of(
                                "env",
                                "-u",
                                "OPENBLAS_CORETYPE",
                                "-u",
                                "OPENBLAS_L2_SIZE",
                                "OMP_NUM_THREADS=1",
                                "OPENBLAS_NUM_THREADS=1",
                                System.getenv().getOrDefault("PYTHON", "python3"),
                                "-W",
                                "ignore",
                                "src/bench/python/" + script),
                        Stream.of(arguments))
                .toList();
    }

    static double[] peer(Path scratch, Object... arguments) throws IOException {
        return lastNumbers(scratch, python("library.py", arguments));
    }

    /** Runs a command, and returns the numbers on its last line. */
    static double[] lastNumbers(Path scratch, List<Object> command) throws IOException {
        Child child = new Child(Files.createTempFile(scratch, "peer", ".log"), Map.of(), command);
        if (child.finish() != 0) {
            throw new IllegalStateException(child.output());
        }
        return Stream.of(child.output()
                        .strip()
                        .lines()
                        .reduce("", (first, second) -> second)
                        .split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }
}
