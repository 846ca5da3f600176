package dev.trellis.internal.train;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.hmm.BaumWelch;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.hmm.Training;
import dev.trellis.internal.format.Document;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** What a user has said about a fit. {@code Trainer} sets these, and documents them. */
public final class TrainingOptions {
    /** A model whose digits are rounded need not be fitted to the last of them. */
    private static final int LOOSER = 20;

    /** The range of the number of states; 0 where the user has not said. */
    public int fewestStates;

    public int mostStates;
    public boolean plain;
    public boolean leftToRight;
    public boolean correlated;
    public int components = 1;
    public final Map<String, String> types = new LinkedHashMap<>();

    /** Derived inputs, as a model file has them. */
    public final Document inputs = new Document();

    public int restarts = 8;
    public long seed = 1;
    public int iterations = BaumWelch.Stop.usual(0).iterations();
    public @Nullable Double tolerance;
    public int threads = Runtime.getRuntime().availableProcessors();

    /** Gives the listener for the fit with so many states. */
    public IntFunction<BaumWelch.Listener> listeners = states -> BaumWelch.Listener.NONE;

    /** The share of wild readings in a trained model. */
    public double outliers() {
        return plain ? 0 : 0.001;
    }

    public BaumWelch.Stop stop(Training training) {
        return new BaumWelch.Stop(
                iterations,
                requireNonNullElse(
                        tolerance,
                        (plain ? 1 : LOOSER)
                                * BaumWelch.Stop.usual(training.events()).tolerance()));
    }

    public Training training(List<ObservationSequence> sequences, ForkJoinPool pool) {
        return plain ? Training.plain(sequences, pool) : new Training(sequences, pool);
    }
}
