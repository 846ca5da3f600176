package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.Internal;
import dev.trellis.internal.field.Row;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.input.SequenceMemory;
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

    /** Null as long as the model needs none. */
    @Nullable
    SequenceMemory memory;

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
        long time = workspace.hmm.timeOf(values);
        if (!observe(workspace.row, 0, time, time != Event.NO_TIME, time == Event.NO_TIME ? length : time)) {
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
        return observe(rows, at, time, time != Event.NO_TIME, time);
    }

    /**
     * As {@link #observe(double[], int, long)}.
     *
     * @param own whether the time is the event's own, and not its record's timestamp
     * @param since what a segment that begins here is to say of when it began
     */
    @Internal
    public boolean observe(double[] rows, int at, long time, boolean own, long since) {
        if (!workspace.hmm.simple) {
            return deriveAndStep(rows, at, time, own, since);
        }
        memory = null;
        return step(workspace.hmm.transitions, rows, at, since);
    }

    private boolean deriveAndStep(double[] rows, int at, long time, boolean own, long since) {
        Hmm hmm = workspace.hmm;
        SequenceMemory past = memory == null ? new SequenceMemory() : memory;
        memory = past;
        double gap = hmm.dynamics.gap(past.lastTime, time, own);
        double[] row = hmm.direct ? rows : workspace.deriver.derive(rows, at, time, past);
        int first = hmm.direct ? at : 0;
        if (!step(workspace.into(gap, row, first), row, first, since)) {
            return false;
        }
        if (!hmm.direct) {
            workspace.deriver.remember(past);
            workspace.lastRow = row;
        }
        workspace.lastGap = gap;
        past.lastTime = hmm.dynamics.timeAfter(past.lastTime, time, own);
        return true;
    }

    /** The row that the event just taken became, given its fields. It holds until the workspace is next used. */
    @Internal
    public Row lastRow(Row fields) {
        return workspace.hmm.direct ? fields : Row.of(workspace.lastRow);
    }

    /** The milliseconds into the event just taken, or NaN. It holds until the workspace is next used. */
    @Internal
    public double lastGap() {
        return workspace.hmm.simple ? Dynamics.NO_GAP : workspace.lastGap;
    }

    /** Says when the last event was, for a sequence that comes from a model which did not keep that. */
    @Internal
    public void assumeLastTime(long time) {
        if (workspace.hmm.dynamics.unit() > 0 && (memory == null || memory.lastTime == Event.NO_TIME)) {
            memory = memory == null ? new SequenceMemory() : memory;
            memory.lastTime = time;
        }
    }

    /** Takes a row whose inputs have been derived, one ordinary step on. Returns false if it is impossible. */
    @Internal
    public boolean observeDerived(double[] row) {
        return step(workspace.hmm.transitions, row, 0, length);
    }

    /** Takes a row whose inputs have been derived. */
    boolean step(Transitions transitions, double[] rows, int at, long time) {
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

    /**
     * What the model's {@code outlook} says from here.
     *
     * @param probability that of being in, or entering, its states within its horizon
     * @param expected the steps until then, or the milliseconds if the horizon is a duration; null if it may never happen
     */
    public record Outlook(double probability, @Nullable Double expected) {}

    /** The outlook from the present belief, or null if the model has none. */
    public @Nullable Outlook outlook() {
        return workspace.hmm.outlook == null ? null : workspace.hmm.outlook.of(this);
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
