package dev.trellis.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Distribution;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.event.Values;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one sequence as its events arrive: what state it is in now, and the most probable path as soon as no later
 * event can change it. Its state is bounded, and it belongs to one thread.
 */
public final class Decoder {
    /** The lag at which no decision is ever forced. */
    public static final long NO_MAX_LAG = Long.MAX_VALUE;

    /**
     * The most decided segments that wait to be taken, which is about 60 MB. With more, they are discarded and beliefs go
     * on. The next call that takes the path then throws a {@link UserError} that names the lost indexes, and later calls
     * give the path from there on.
     */
    public static final int UNTAKEN_SEGMENTS = 1_000_000;

    private static final int FORMAT_WITH_NAMES = 2;

    private Workspace workspace;
    private ForwardProbabilities filter;
    private final Viterbi viterbi;
    private long maxLag = NO_MAX_LAG;

    /** A new sequence. */
    public Decoder(Workspace workspace) {
        this(workspace, new ForwardProbabilities(workspace.hmm.size()), new Viterbi(workspace.hmm.size()));
    }

    private Decoder(Workspace workspace, ForwardProbabilities filter, Viterbi viterbi) {
        this.workspace = workspace;
        this.filter = filter;
        this.viterbi = viterbi;
    }

    public Hmm hmm() {
        return workspace.hmm;
    }

    /** Forces a decision whenever more events than this would be undecided. */
    public void setMaxLag(long events) {
        maxLag = events;
    }

    /**
     * Takes one event, given as a map from field to value.
     *
     * @throws BadEvent if a value does not suit its field or the event is impossible; nothing has changed then
     */
    public void observe(Map<String, ? extends @Nullable Object> values) {
        if (!observe(hmm().read(Values.of(values)).numbers(), 0, length())) {
            throw new BadEvent(Reason.IMPOSSIBLE, "the event is impossible in every state that the sequence can be in");
        }
    }

    /**
     * Takes the event whose values begin at {@code rows[at]}, in the order of the model's fields.
     *
     * @return false, with nothing changed, if the event is impossible now
     */
    public boolean observe(double[] rows, int at, long time) {
        Emission emission = workspace.emit(rows, at);
        if (!filter.follow(filter, emission, workspace.predicted, workspace)) {
            return false;
        }
        viterbi.advance(emission, time, maxLag, workspace);
        return true;
    }

    /** How many events it has taken. */
    public long length() {
        return viterbi.length();
    }

    /** The most probable state now, as an index into the model's states. */
    public int state() {
        return filter.mostProbable();
    }

    public double probability(int state) {
        return filter.probability(state);
    }

    /** Exact even where the probability is too small for a double, unless every transition is possible. */
    public double logProbability(int state) {
        return filter.logProbability(state);
    }

    /** The most probable few states now. */
    public Distribution top(int count) {
        double[] probabilities = workspace.next;
        for (int state = 0; state < hmm().size(); state++) {
            probabilities[state] = filter.probability(state);
        }
        return Distribution.top(hmm().states(), probabilities, count);
    }

    /** The most probable few states some steps from now. */
    public Distribution forecast(int steps, int count) {
        double[] now = filter.plain(workspace.plain);
        for (int step = 0; step < steps; step++) {
            double[] next = step % 2 == 0 ? workspace.next : workspace.predicted;
            hmm().transitions.forward(now, next);
            now = next;
        }
        return Distribution.top(hmm().states(), now, count);
    }

    public double logLikelihood() {
        return filter.logLikelihood();
    }

    /** Minus the log probability of the event just taken, given those before it. */
    public double surprise() {
        return filter.surprise();
    }

    /** The state in which the best path so far ends. */
    public int pathState() {
        return viterbi.scores().leader();
    }

    public double pathLogProbability() {
        return viterbi.scores().logProbability(pathState());
    }

    /**
     * Takes the segments that every surviving path agrees on and that have not been taken yet.
     *
     * @throws UserError if more than {@link #UNTAKEN_SEGMENTS} waited
     */
    public List<Segment> decided() {
        viterbi.settle(workspace);
        return viterbi.take();
    }

    /** As {@link #decided}, but cheaper, and up to 256 events behind. */
    public List<Segment> decidedLazily() {
        return viterbi.take();
    }

    /** The rest of the best path so far, which later events may change. */
    public List<Segment> undecided() {
        return length() == 0 ? List.of() : viterbi.undecided(workspace);
    }

    /** How many events are undecided, as of the last call of {@link #decided}. */
    public long lag() {
        return viterbi.lag();
    }

    /**
     * Ends the sequence and takes all of its path that has not been taken. If that is nothing, one empty segment marks
     * the end. The decoder is of no further use.
     *
     * @throws UserError if more than {@link #UNTAKEN_SEGMENTS} waited
     */
    public List<Segment> finish() {
        if (length() > 0) {
            viterbi.finish(workspace);
        }
        return viterbi.take();
    }

    /** Carries on under another model with the same state names, in any order. */
    public void moveTo(Workspace other) {
        reorder(hmm().states(), other.hmm.states());
        workspace = other;
        reviveFaintStates();
    }

    private void reorder(List<String> before, List<String> after) {
        if (before.equals(after)) {
            return;
        }
        if (!Set.copyOf(before).equals(Set.copyOf(after))) {
            throw new UserError(
                    "the decoder has the states " + Text.list(before) + ", but the model has " + Text.list(after));
        }
        int[] order = after.stream().mapToInt(before::indexOf).toArray();
        filter = filter.reordered(order);
        viterbi.reorder(order, workspace);
    }

    private void reviveFaintStates() {
        if (length() > 0 && !hmm().transitions.mixing) {
            filter.revive(viterbi.scores());
        }
    }

    /** An empty block of events that continues this sequence from here. */
    public ObservationSequence startBlock() {
        return new ObservationSequence(filter.copy(), hmm().fields().size());
    }

    /** Roughly the bytes of heap that it holds. */
    public int footprint() {
        return 400 + 20 * hmm().size() + viterbi.footprint();
    }

    /** The decoder as bytes, with its state names and its lag limit. Take what is decided beforehand. */
    public byte[] save() {
        Packer out = new Packer();
        write(out);
        return StoredValue.seal(out.putLong(maxLag).putTexts(hmm().states()), FORMAT_WITH_NAMES);
    }

    /** The decoder that {@link #save} gave, under a model with the same state names, in any order. */
    public static Decoder restore(byte[] saved, Hmm hmm) {
        StoredValue.Payload payload = StoredValue.open(saved);
        if (payload == null) {
            throw new UserError("these bytes are not a saved decoder, or they are damaged");
        }
        ByteBuffer in = payload.bytes();
        Decoder decoder = read(in, new Workspace(hmm));
        // The first format has no names, so its states are taken to be in the model's order.
        if (payload.format() >= FORMAT_WITH_NAMES) {
            decoder.maxLag = in.getLong();
            decoder.reorder(Packer.texts(in), hmm.states());
        }
        return decoder;
    }

    /** Writes it as part of a larger stored value. */
    public void write(Packer out) {
        filter.write(out.putInt(hmm().size()));
        viterbi.write(out, workspace);
    }

    public static Decoder read(ByteBuffer in, Workspace workspace) {
        int size = in.getInt();
        if (size != workspace.hmm.size()) {
            throw new UserError("the saved decoder has " + size + " states, but the model has " + workspace.hmm.size());
        }
        Decoder decoder = new Decoder(workspace, ForwardProbabilities.read(in, size), Viterbi.read(in, size));
        decoder.reviveFaintStates();
        return decoder;
    }
}
