package dev.trellis.hmm;

import dev.trellis.event.UserError;
import dev.trellis.internal.Internal;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.codec.StoredValue;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.input.SequenceMemory;
import dev.trellis.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;

/**
 * Follows one sequence as its events arrive: what state it is in now, and the most probable path as soon as no later
 * event can change it. Its state is bounded, and it belongs to one thread.
 *
 * <pre>{@code
 * Decoder decoder = hmm.decoder();
 * decoder.observe(Map.of("light", 55));
 * List<Segment> path = decoder.finish();
 * }</pre>
 */
public final class Decoder extends Filter {
    /** The lag at which no decision is ever forced. */
    public static final long NO_MAX_LAG = Long.MAX_VALUE;

    /**
     * The most decided segments that wait to be taken, which is about 60 MB. With more, they are discarded and beliefs go
     * on. The next call that takes the path then throws a {@link UserError} that names the lost indexes, and later calls
     * give the path from there on.
     */
    public static final int UNTAKEN_SEGMENTS = 1_000_000;

    private static final int FORMAT_WITH_NAMES = 2;

    private final Viterbi viterbi;
    private long maxLag = NO_MAX_LAG;

    /** A new sequence. */
    public Decoder(Workspace workspace) {
        this(workspace, new ForwardProbabilities(workspace.hmm.size()), new Viterbi(workspace.hmm.size()));
    }

    private Decoder(Workspace workspace, ForwardProbabilities forward, Viterbi viterbi) {
        super(workspace, forward, viterbi.length());
        this.viterbi = viterbi;
    }

    /** Forces a decision whenever more events than this would be undecided. */
    public void setMaxLag(long events) {
        maxLag = events;
    }

    @Override
    void stepped(Transitions transitions, Emission emission, long time) {
        viterbi.advance(transitions, emission, time, maxLag, workspace);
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
        forward = forward.reordered(order);
        viterbi.reorder(order, workspace);
    }

    private void reviveFaintStates() {
        if (length() > 0 && !hmm().transitions.mixing) {
            forward.revive(viterbi.scores());
        }
    }

    /** An empty block of events that continues this sequence from here. */
    public ObservationSequence startBlock() {
        return new ObservationSequence(forward.copy(), hmm().rowWidth());
    }

    /** Roughly the bytes of heap that it holds. */
    @Internal
    public int footprint() {
        return 400 + 20 * hmm().size() + viterbi.footprint() + (memory == null ? 0 : memory.footprint());
    }

    /** The decoder as bytes, with its state names and its lag limit. Take what is decided beforehand. */
    public byte[] save() {
        Packer out = new Packer();
        write(out);
        out.putLong(maxLag).putTexts(hmm().states()).putFlag(hasMemory());
        writeMemory(out);
        return StoredValue.seal(out, FORMAT_WITH_NAMES);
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
            if (Packer.flag(in)) {
                decoder.readMemory(in);
            }
        }
        return decoder;
    }

    /** Writes it as part of a larger stored value. */
    @Internal
    public void write(Packer out) {
        forward.write(out.putInt(hmm().size()));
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

    /** Whether it remembers times or inputs, which {@link #write} leaves out. */
    @Internal
    public boolean hasMemory() {
        return memory != null;
    }

    /** Writes what it remembers, if anything. */
    @Internal
    public void writeMemory(Packer out) {
        if (memory != null) {
            memory.write(out);
        }
    }

    @Internal
    public void readMemory(ByteBuffer in) {
        memory = SequenceMemory.read(in);
    }
}
