package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.internal.hmm.Transitions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows one sequence as its events arrive, and tells what state it is in now. It keeps no path, so it is faster than a
 * {@link Decoder} and its memory is fixed. It belongs to one thread.
 *
 * <pre>{@code
 * Filter filter = hmm.filter();
 * filter.observe(Map.of("light", 55));
 * double open = filter.probability(1);
 * }</pre>
 */
public sealed class Filter permits Decoder {
    Workspace workspace;
    ForwardProbabilities forward;
    private long length;
    private List<String> outliers = List.of();

    /** A new sequence. */
    public Filter(Workspace workspace) {
        this(workspace, new ForwardProbabilities(workspace.hmm.size()), 0);
    }

    Filter(Workspace workspace, ForwardProbabilities forward, long length) {
        this.workspace = workspace;
        this.forward = forward;
        this.length = length;
    }

    public Hmm hmm() {
        return workspace.hmm;
    }

    /**
     * Takes one event, given as a map from field to value.
     *
     * @throws BadEvent if a value does not suit its field or the event is impossible; nothing has changed then
     */
    public void observe(Map<String, ? extends @Nullable Object> values) {
        workspace.hmm.reader.read(values, workspace.row);
        if (!observe(workspace.row, 0, length)) {
            throw new BadEvent(Reason.IMPOSSIBLE, "the event is impossible in every state that the sequence can be in");
        }
    }

    /**
     * Takes the event whose values begin at {@code rows[at]}, in the order of {@link Hmm#fieldNames}. A symbol is given by its
     * index, and NaN is a missing value. The values are not checked.
     *
     * @return false, with nothing changed, if the event is impossible now
     */
    public boolean observe(double[] rows, int at, long time) {
        Transitions transitions = workspace.hmm.transitions;
        Emission emission = workspace.emit(rows, at);
        if (!forward.follow(forward, transitions, emission, workspace.predicted, workspace)) {
            return false;
        }
        if (workspace.hmm.outliers() > 0) {
            outliers = workspace.wildFields(rows, at, state());
        }
        length++;
        stepped(transitions, emission, time);
        return true;
    }

    /** An event has been taken. */
    void stepped(Transitions transitions, Emission emission, long time) {}

    /** How many events it has taken. */
    public long length() {
        return length;
    }

    /** The fields of the last event that were taken for wild readings. Only a model with {@link Hmm#outliers} has any. */
    public List<String> outliers() {
        return workspace.hmm.outliers() > 0 ? outliers : List.of();
    }

    /** The most probable state now, as an index into the model's states. */
    public int state() {
        return forward.mostProbable();
    }

    /** The probability of a state now, given the events so far. */
    public double probability(int state) {
        return forward.probability(state);
    }

    /** Exact even where the probability is too small for a double, unless every transition is possible. */
    public double logProbability(int state) {
        return forward.logProbability(state);
    }

    /** The most probable few states now. */
    public Distribution top(int count) {
        double[] probabilities = workspace.next;
        for (int state = 0; state < hmm().size(); state++) {
            probabilities[state] = forward.probability(state);
        }
        return Distribution.top(hmm().states(), probabilities, count);
    }

    /** The most probable few states some steps from now. */
    public Distribution forecast(int steps, int count) {
        double[] now = forward.plain(workspace.plain);
        for (int step = 0; step < steps; step++) {
            double[] next = step % 2 == 0 ? workspace.next : workspace.predicted;
            hmm().transitions.forward(now, next);
            now = next;
        }
        return Distribution.top(hmm().states(), now, count);
    }

    /** The natural logarithm of the probability of the events so far. */
    public double logLikelihood() {
        return forward.logLikelihood();
    }

    /** Minus the log probability of the event just taken, given those before it. */
    public double surprise() {
        return forward.surprise();
    }
}
