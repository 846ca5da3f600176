package dev.trellis.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.HmmSpec;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Training;
import dev.trellis.hmm.train.FieldGuess;
import dev.trellis.hmm.train.TrainingData;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.text.Text;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The flags of {@code train} that shape the fit, and the fit itself, with its account on standard error. */
final class Fitting {
    private static final Pattern RANGE = Pattern.compile("(\\d{1,4})(?:\\.\\.(\\d{1,4}))?");

    /** The gain, for each event, below which another update is not worth its time. */
    private static final double USUAL_GAIN = 1e-7;

    @Option(
            names = "--states",
            paramLabel = "N|A..B",
            description = "The number of states, or a range to pick from by BIC. Default: one for each label.")
    @Nullable
    String states;

    @Option(names = "--iterations", paramLabel = "N", description = "The most updates. Default: 200.")
    int iterations = 200;

    @Option(
            names = "--tolerance",
            paramLabel = "X",
            description = "Stop when the log-likelihood gains less; 0 runs every iteration. Default: 1e-7 an event.")
    @Nullable
    Double tolerance;

    @Option(
            names = "--type",
            paramLabel = "FIELD=TYPE",
            description = "Take a column as categorical, gaussian, poisson or bernoulli.")
    Map<String, String> types = new HashMap<>();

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
                !hasStart || (types.isEmpty() && covariance == Spread.DIAGONAL && components == 1),
                "a start model has its own features, so --type, --covariance and --components do not apply");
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

    Hmm fit(TrainingData history, @Nullable Hmm start, PrintWriter err) {
        List<ObservationSequence> sequences = history.sequences();
        if (sequences.isEmpty()) {
            throw new UserError("there are no events to train on");
        }
        ForkJoinPool pool = new ForkJoinPool(threads);
        try {
            BaumWelch.Fit fit = start == null
                    ? fromNothing(history, sequences, pool, err)
                    : from(start, new Training(sequences, pool));
            err.printf(
                    Locale.ROOT,
                    "Log-likelihood %.6f (states: %d, iterations: %d, events: %d, sequences: %d)%n",
                    fit.logLikelihood(),
                    fit.hmm().size(),
                    fit.iterations(),
                    sequences.stream().mapToLong(ObservationSequence::length).sum(),
                    sequences.size());
            if (start == null
                    && history.labels().isEmpty()
                    && sequences.size() < fit.hmm().size()) {
                err.println(
                        "So few sequences say little about where one begins. If other keys may begin in any state, even out `start` in the file");
            }
            return fit.hmm();
        } catch (BaumWelch.Impossible e) {
            throw new UserError(
                    "event " + e.index + " of the key " + Text.quote(history.key(e.sequence))
                            + ", counting from 0, is impossible under the start model"
                            + " and the labels, and training keeps zeros at zero",
                    e);
        } finally {
            pool.shutdown();
        }
    }

    private BaumWelch.Fit from(Hmm start, Training training) {
        if (states != null && !Arrays.equals(counts(), new int[] {start.size()})) {
            throw new UserError(
                    "the start model has " + start.size() + " states, so --states " + states + " does not apply");
        }
        return watched(start.size(), listener -> training.from(start, stop(training), listener));
    }

    private BaumWelch.Stop stop(Training training) {
        return new BaumWelch.Stop(iterations, requireNonNullElse(tolerance, USUAL_GAIN * training.events()));
    }

    private BaumWelch.Fit fromNothing(
            TrainingData history, List<ObservationSequence> sequences, ForkJoinPool pool, PrintWriter err) {
        List<String> labels = history.labels();
        int[] sizes = states == null
                ? new int[] {labels.size()}
                : Arrays.stream(counts()).filter(size -> size >= labels.size()).toArray();
        if (sizes.length == 0 || sizes[0] == 0) {
            throw new UserError(
                    labels.isEmpty()
                            ? "say how many states to find, as in --states 3 or --states 2..8; or give labels, or a start model"
                            : "the labels name " + labels.size() + " states, more than --states allows");
        }
        List<String> doubtful = new Symbols(labels).doubtful();
        if (!doubtful.isEmpty()) {
            err.println("Each of these labels is a state of its own: " + Text.list(doubtful)
                    + ". An empty cell is no label");
        }
        List<FieldGuess> guesses = guess(history, sequences, err);
        HmmSpec blueprint = new HmmSpec(
                guesses.stream()
                        .flatMap(guess -> Stream.ofNullable(guess.field()))
                        .toList(),
                covariance == Spread.FULL,
                components);
        Training training = new Training(FieldGuess.project(sequences, guesses, blueprint), pool);
        List<BaumWelch.Fit> fits = Arrays.stream(sizes)
                .mapToObj(size -> watched(
                        size,
                        listener -> training.fromNothing(
                                blueprint, names(labels, size), restarts, seed, stop(training), listener)))
                .toList();
        BaumWelch.Fit best = Collections.min(fits, Comparator.comparingDouble(training::bic));
        if (fits.size() > 1) {
            TextTable.print(
                    Stream.concat(
                                    Stream.of(List.of("states", "log-likelihood", "parameters", "BIC", "")),
                                    fits.stream()
                                            .map(fit -> List.of(
                                                    Integer.toString(fit.hmm().size()),
                                                    String.format(Locale.ROOT, "%.2f", fit.logLikelihood()),
                                                    Long.toString(fit.hmm().parameters()),
                                                    String.format(Locale.ROOT, "%.2f", training.bic(fit)),
                                                    fit.equals(best) ? "<- chosen" : "")))
                            .toList(),
                    err);
        }
        return best;
    }

    private List<FieldGuess> guess(TrainingData history, List<ObservationSequence> sequences, PrintWriter err) {
        List<String> columns = Field.names(history.fields());
        types.keySet().stream()
                .filter(name -> !columns.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new UserError(
                            "--type names " + Text.quote(name) + ", but the fields are " + Text.list(columns));
                });
        List<FieldGuess> guesses = IntStream.range(0, columns.size())
                .mapToObj(column -> FieldGuess.of(
                        history, sequences, column, FieldGuess.TYPES.get(types.getOrDefault(columns.get(column), ""))))
                .toList();
        guesses.forEach(guess -> err.println(
                Text.excerpt(guess.name(), Limits.NAME_LENGTH) + ": " + guess.type() + " (" + guess.why() + ")"));
        if (guesses.stream().allMatch(guess -> guess.field() == null)) {
            throw new UserError("no column is left to learn from; --type FIELD=TYPE keeps one");
        }
        return guesses;
    }

    private static List<String> names(List<String> labels, int size) {
        return Stream.concat(
                        labels.stream(),
                        Stream.iterate(1, n -> n + 1).map(n -> "state" + n).filter(name -> !labels.contains(name)))
                .limit(size)
                .toList();
    }

    /** Runs a fit behind a progress bar, if someone is watching. In a log the bar would be noise. */
    @SuppressWarnings(
            "SystemConsoleNull") // On Java 22 to 24 there is always a console, and the bar then shows in logs too.
    private BaumWelch.Fit watched(int size, Function<BaumWelch.Listener, BaumWelch.Fit> fit) {
        if (System.console() == null) {
            return fit.apply(BaumWelch.Listener.NONE);
        }
        // Choosing the kernels logs a line, which must not land in the bar.
        requireNonNull(Kernels.ACTIVE);
        try (ProgressBar bar = new ProgressBarBuilder()
                .setTaskName(size + " states")
                .setInitialMax(iterations)
                .setStyle(ProgressBarStyle.ASCII)
                .hideEta()
                .setUpdateIntervalMillis(200)
                .build()) {
            BaumWelch.Fit done = fit.apply((updates, logLikelihood) -> bar.stepTo(updates)
                    .setExtraMessage(String.format(Locale.ROOT, "log-likelihood %.3f", logLikelihood)));
            bar.maxHint(done.iterations()).stepTo(done.iterations());
            return done;
        }
    }
}
