package dev.trellis.cli;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.train.FieldGuess;
import dev.trellis.internal.train.TrainingOptions;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of {@code train} that shape the fit. */
final class TrainFlags {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?:\\.\\.(\\d{1,4}))?");

    private static final Pattern INPUT = Pattern.compile(
            "(.+?):((?:log|previous|difference|increase|rate|hold|hour|weekday|mean|baseline|bins)\\b.*)");
    private static final Pattern STEP_WITH_VALUE = Pattern.compile("(\\w+)[=:(](.*?)\\)?");
    private static final String LEFT_TO_RIGHT = "left-to-right";

    @Option(
            names = "--states",
            paramLabel = "N|A..B",
            description =
                    "The number of states, or a range to pick from by BIC. Default: one for each label, or else 1..8.")
    @Nullable
    String states;

    @Option(
            names = "--shape",
            paramLabel = "any|left-to-right",
            description = "With left-to-right, a key only stays or moves on, as with wear. Default: any.")
    String shape = "any";

    @Option(
            names = "--plain",
            description =
                    "Bare maximum likelihood: no smoothing, outliers, weights or rounding, and no step, rates or inputs of its own.")
    boolean plain;

    @Option(names = "--iterations", paramLabel = "N", description = "The most updates. Default: 200.")
    int iterations = 200;

    @Option(
            names = "--tolerance",
            paramLabel = "X",
            description =
                    "Stop when the log-likelihood gains less; 0 runs every iteration. Default: 2e-6 an event, or 1e-7 with --plain.")
    @Nullable
    Double tolerance;

    @Option(
            names = "--type",
            paramLabel = "FIELD=TYPE",
            description =
                    "Give a column a family, such as categorical, gaussian, gamma or vonMises. Default: the one that fits best.")
    Map<String, String> types = new HashMap<>();

    @Option(
            names = "--input",
            paramLabel = "NAME=FIELD:STEP,STEP",
            description =
                    "Learn from an input derived from a column, as in return=close:log,difference, drift=heat:baseline=50 or band=amount:bins=10/100.")
    Map<String, String> inputs = new LinkedHashMap<>();

    @Option(
            names = "--covariance",
            paramLabel = "diagonal|full",
            description = "Whether Gaussian fields may be correlated. Default: diagonal.")
    Spread covariance = Spread.DIAGONAL;

    @Option(names = "--components", paramLabel = "K", description = "Give each state a mixture of K Gaussians.")
    int components = 1;

    @Option(names = "--restarts", paramLabel = "N", description = "The starts to try. Default: 8.")
    int restarts = 8;

    @Option(names = "--seed", paramLabel = "N", description = "The seed of the starts. Default: 1.")
    long seed = 1;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Default: one for each processor. The result is the same for any number.")
    int threads = Runtime.getRuntime().availableProcessors();

    /** The shape of a covariance matrix. */
    enum Spread {
        DIAGONAL,
        FULL
    }

    void check(CommandSpec command, boolean hasStart) {
        Usage.requireRange(command, "--iterations", iterations, 0, 1e6);
        Usage.requireRange(command, "--tolerance", requireNonNullElse(tolerance, 0.0), 0, 1e12);
        Usage.requireRange(command, "--components", components, 1, 256);
        Usage.requireRange(command, "--restarts", restarts, 1, 1000);
        Usage.requireRange(command, "--threads", threads, 1, 1024);
        Usage.require(
                command,
                FieldGuess.TYPES.keySet().containsAll(types.values()),
                "--type takes FIELD=" + String.join("|", FieldGuess.TYPES.keySet()));
        Usage.require(
                command,
                inputs.values().stream().allMatch(INPUT.asMatchPredicate()),
                "--input takes NAME=FIELD:STEP,STEP, as in return=close:log,difference. The steps are log, previous, difference, increase, rate, hold, hour, weekday, mean=N, baseline=N and bins=EDGE/EDGE");
        Usage.require(command, List.of("any", LEFT_TO_RIGHT).contains(shape), "--shape takes any or " + LEFT_TO_RIGHT);
        Usage.require(
                command,
                !hasStart
                        || (shape.equals("any")
                                && inputs.isEmpty()
                                && types.isEmpty()
                                && covariance == Spread.DIAGONAL
                                && components == 1),
                "a start model has its own features and moves, so --shape, --input, --type, --covariance and --components do not apply");
        Usage.require(
                command,
                states == null
                        || (RANGE.matcher(states).matches()
                                && counts().length > 0
                                && counts()[0] > 0
                                && counts()[counts().length - 1] <= Limits.STATES),
                "--states takes a number from 1 to " + Limits.STATES + ", or a range such as 2..8");
    }

    private int[] counts() {
        Matcher range = RANGE.matcher(requireNonNullElse(states, ""));
        return range.matches()
                ? IntStream.rangeClosed(
                                Integer.parseInt(range.group(1)),
                                Integer.parseInt(requireNonNullElse(range.group(2), range.group(1))))
                        .toArray()
                : new int[0];
    }

    TrainingOptions options() {
        TrainingOptions options = new TrainingOptions();
        int[] counts = counts();
        options.fewestStates = counts.length == 0 ? 0 : counts[0];
        options.mostStates = counts.length == 0 ? 0 : counts[counts.length - 1];
        options.plain = plain;
        options.leftToRight = shape.equals(LEFT_TO_RIGHT);
        options.correlated = covariance == Spread.FULL;
        options.components = components;
        options.types.putAll(types);
        inputs.forEach((name, recipe) -> options.inputs.with(name, input(recipe)));
        options.restarts = restarts;
        options.seed = seed;
        options.iterations = iterations;
        options.tolerance = tolerance;
        options.threads = threads;
        return options;
    }

    /** An entry of a model file's inputs, from the part of the flag after the name. */
    private static Document input(String recipe) {
        Matcher parts = INPUT.matcher(recipe);
        var unused = parts.matches();
        return new Document()
                .with("from", parts.group(1))
                .with(
                        "apply",
                        Stream.of(parts.group(2).split(",", -1))
                                .map(String::strip)
                                .map(TrainFlags::step)
                                .toList());
    }

    private static Object step(String text) {
        Matcher step = STEP_WITH_VALUE.matcher(text);
        return !step.matches()
                ? text
                : new Document()
                        .with(
                                step.group(1),
                                step.group(1).equals("bins")
                                        ? List.of(step.group(2).split("/", -1))
                                        : step.group(2));
    }
}
