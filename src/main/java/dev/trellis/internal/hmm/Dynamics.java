package dev.trellis.internal.hmm;

import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.statistics.Counts;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How a sequence moves from one event to the next: by steps, or in continuous time. It is immutable. */
public abstract sealed class Dynamics permits StepDynamics, RateDynamics {
    /** The keys of a model file that describe it. */
    public static final List<String> KEYS = List.of("transitions", "step", "transitionsBy", "rates", "per");

    /** The gap into a sequence's first event, and into one whose time does not count. */
    public static final double NO_GAP = Double.NaN;

    final int[] everyState;

    Dynamics(int size) {
        everyState = IntStream.range(0, size).toArray();
    }

    /** One matrix for every event. */
    public static Dynamics of(double[][] transitions) {
        return new StepDynamics(List.<double[][]>of(transitions), null, 0);
    }

    public static Dynamics read(Node root, int states) {
        return root.find("rates").isPresent() ? RateDynamics.read(root, states) : StepDynamics.read(root, states);
    }

    public abstract Document document();

    /** The transitions of an ordinary step; under rates, those over the unit of the rates. */
    public abstract Transitions usual();

    /** The milliseconds that {@link #usual} stands for, or 0 if time plays no part. */
    public abstract long unit();

    /** Whether it has rates, so that every event needs a time. */
    public boolean isContinuous() {
        return this instanceof RateDynamics;
    }

    /** The field whose symbol chooses the matrix, if there is one. */
    public @Nullable Field selector() {
        return null;
    }

    /** Whether every event has the same transitions. */
    public boolean isFixed() {
        return unit() == 0 && selector() == null;
    }

    /** Its parameters: the transition matrices, the usual one first, or the rates. They must not be changed. */
    public abstract List<double[][]> matrices();

    /** The same kind of dynamics with each of {@link #matrices} changed. */
    public abstract Dynamics map(UnaryOperator<double[][]> change);

    /**
     * The milliseconds into an event, or {@link #NO_GAP}.
     *
     * @param own whether the time is the event's own, and not its record's timestamp
     */
    public abstract double gap(long lastTime, long time, boolean own);

    /** The time that the gap after an event is measured from. */
    public abstract long timeAfter(long lastTime, long time, boolean own);

    /** The transitions into an event, given its gap and the index of its selector's symbol, which may be NaN. */
    public abstract Transitions into(double gap, double symbol, GapCache cache);

    /** Roughly the most steps of work that an unusual gap adds. */
    public double gapWork() {
        return unit() == 0 ? 0 : 8 * Math.pow(everyState.length, 3);
    }

    public abstract long freeParameters();

    /** How many events a stay in a state typically lasts or, if time counts, how many milliseconds. It may be infinite. */
    public abstract double typicalStay(int state);

    /** A gap in milliseconds to simulate the next event after, or 0 if time plays no part. */
    public abstract double typicalGap();

    /** The transitions over so many units when some states are never left. */
    abstract double[][] absorbing(BitSet states, double units);

    /** The probabilities or the rates of moves from a state, with anything on the diagonal. */
    double[] leaving(int state) {
        return matrices().get(0)[state];
    }

    /** Turns the derivatives of a likelihood by some events' transitions into expected counts. */
    interface Counter {
        /** Takes the derivative by a matrix that {@link #into} gave. */
        void add(Transitions transitions, double[][] derivative);

        /** Adds to counts that have a row for each state of each matrix. Nothing may be added afterwards. */
        void finish(Counts moves);
    }

    abstract Counter counter();

    /** Adds the counts of so many made-up moves from each state. */
    abstract void addPrior(double moves, Counts into);

    /** The most likely dynamics. What the counts say nothing about stays as it is. */
    abstract Dynamics fit(Counts moves);

    /** The same moves, with a gap counted in steps of so many milliseconds. It must be fixed. */
    public Dynamics withStep(long millis) {
        return new StepDynamics(matrices(), null, millis);
    }

    /** Rates that give about the same moves over a mean gap of so many milliseconds. It must be fixed. */
    public Dynamics asRates(double meanGap) {
        return RateDynamics.near(matrices().get(0), meanGap);
    }
}
