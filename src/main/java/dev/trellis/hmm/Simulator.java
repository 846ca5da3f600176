package dev.trellis.hmm;

import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.field.Columns;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.hmm.Transitions;
import dev.trellis.internal.input.SequenceMemory;
import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * Draws events from a model, for any number of independent sequences. The same seed gives the same events.
 *
 * <p>For a derived input it draws the input's value, and works back to the field that gives it. A field that the model
 * only reads, such as a regression's given one, is drawn at random. If the model uses time, the events have times.
 */
public final class Simulator {
    /** Simulated times end about here, at the start of 2024, so that none lies in the future. */
    private static final long END = 1_704_067_200_000L;

    private static final long EARLIEST = -Event.LAST_TIME / 5;
    private static final long USUAL_LENGTH = 100_000;

    /** The gap in milliseconds for a model whose inputs read the time, but whose moves do not. */
    private static final double USUAL_GAP = 600_000;

    private final Hmm hmm;
    private final RandomGenerator random;
    private final Columns columns;
    private final Workspace workspace;
    private final int[] states;
    private final Map<Integer, SequenceMemory> memories = new HashMap<>();
    private final long firstTime;

    /** For sequences of up to about 100,000 events, if they have times. */
    public Simulator(Hmm hmm, int sequences, long seed) {
        this(hmm, sequences, seed, USUAL_LENGTH);
    }

    /** Also takes about how many events each sequence will have, so that their times can begin early enough. */
    public Simulator(Hmm hmm, int sequences, long seed, long length) {
        this.hmm = hmm;
        random = new SplittableRandom(seed);
        columns = new Columns(hmm.fieldNames());
        workspace = new Workspace(hmm);
        states = new int[sequences];
        Arrays.fill(states, -1);
        firstTime = hmm.usesTime()
                ? (long) Math.max(EARLIEST, END - typicalGap() * (length + 6 * Math.ceil(Math.sqrt((double) length))))
                : Event.NO_TIME;
    }

    private double typicalGap() {
        return hmm.dynamics.unit() == 0 ? USUAL_GAP : hmm.dynamics.typicalGap();
    }

    /** Moves a sequence on, writes its event's values from {@code rows[at]} on, and returns its true state. */
    public int next(int sequence, double[] rows, int at) {
        if (hmm.simple) {
            return draw(sequence, hmm.transitions, rows, at);
        }
        double[] event = nextDerived(sequence);
        System.arraycopy(event, 0, rows, at, event.length);
        return states[sequence];
    }

    private int draw(int sequence, Transitions transitions, double[] rows, int at) {
        int state = Probabilities.draw(
                states[sequence] < 0 ? hmm.start : transitions.matrix()[states[sequence]], random);
        for (int i = 0; i < hmm.parts.length; i++) {
            hmm.parts[i].density().sample(state, random, rows, at + hmm.offsets[i]);
        }
        states[sequence] = state;
        return state;
    }

    private double[] nextDerived(int sequence) {
        SequenceMemory memory = memories.computeIfAbsent(sequence, unknown -> new SequenceMemory());
        long time = memory.lastTime == Event.NO_TIME
                ? firstTime
                : memory.lastTime
                        + Math.round(typicalGap() * (hmm.dynamics.isContinuous() ? random.nextExponential() : 1));
        double[] event = hmm.fields().stream().mapToDouble(this::anyValue).toArray();
        double[] row = workspace.deriver.deriveUnchecked(event, 0, time, memory).clone();
        draw(sequence, workspace.into(hmm.dynamics.gap(memory.lastTime, time, time != Event.NO_TIME), row, 0), row, 0);
        BitSet settled = new BitSet();
        for (int i = 0; i < hmm.parts.length; i++) {
            for (int slot = hmm.offsets[i];
                    slot < hmm.offsets[i] + hmm.parts[i].density().fields().size();
                    slot++) {
                workspace.deriver.invert(slot, row[slot], memory, event, settled);
            }
        }
        workspace.deriver.deriveUnchecked(event, 0, time, memory);
        workspace.deriver.remember(memory);
        memory.lastTime = time;
        return event;
    }

    private double anyValue(Field field) {
        return switch (field.kind()) {
            case SYMBOL -> random.nextInt(field.symbols().size());
            case NUMBER -> random.nextExponential();
            default -> random.nextInt(2);
        };
    }

    /** A sequence's next event, labelled with its true state. */
    public Event next(int sequence) {
        double[] row = new double[hmm.fields().size()];
        String state = hmm.states().get(next(sequence, row, 0));
        Object[] cells = new Object[row.length];
        Arrays.setAll(cells, field -> hmm.fields().get(field).decode(row[field]));
        SequenceMemory memory = memories.get(sequence);
        return new Event(memory == null ? Event.NO_TIME : memory.lastTime, null, state, new Values(columns, cells));
    }
}
