package dev.trellis.internal.hmm;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Moments;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToDoubleBiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hipparchus.analysis.differentiation.Gradient;

/** Moves in continuous time, at constant rates. A gap's transitions are the exponential of the rates times the gap. */
public final class RateDynamics extends Dynamics {
    public static final int MOST_STATES = 64;

    /** For each millisecond. With it, the longest gap has fewer jumps than a long can count. */
    private static final double FASTEST = 100;

    /** Simulated events come so many times as often as the quickest state is left. */
    private static final int EVENTS_A_STAY = 10;

    private final double[][] rates;
    private final long per;
    private final MatrixExponential exponential;
    private final Transitions usual;

    private RateDynamics(double[][] rates, long per) {
        super(rates.length);
        this.rates = rates;
        this.per = per;
        exponential = new MatrixExponential(rates);
        usual = Transitions.of(Matrices.unpadded(exponential.over(1)), false);
    }

    public static Dynamics read(Node root, int states) {
        Stream.of("transitions", "step", "transitionsBy")
                .flatMap(key -> root.find(key).stream())
                .findFirst()
                .ifPresent(other -> {
                    throw other.fault("does not go with rates, which say all about the moves");
                });
        Node node = root.get("rates");
        if (states > MOST_STATES) {
            throw node.fault("work with up to " + MOST_STATES + " states");
        }
        long per = StepDynamics.millis(
                root.find("per").orElseThrow(() -> node.fault("need per, their unit of time, as in per: 1h")));
        double[][] rates =
                node.rows(states, "state", row -> row.numbers(states, "state", -Limits.NUMBER, FASTEST * per));
        for (int from = 0; from < states; from++) {
            if (rates[from][from] != 0 || Arrays.stream(rates[from]).anyMatch(rate -> rate < 0)) {
                throw node.items().get(from).fault("needs 0 on the diagonal, and no negative rate");
            }
        }
        return new RateDynamics(rates, per);
    }

    /** The unit is the largest of a day, an hour, a minute and a second that is within the mean gap. */
    static Dynamics near(double[][] transitions, double meanGap) {
        long per = LongStream.of(86_400_000, 3_600_000, 60_000)
                .filter(unit -> unit <= meanGap)
                .findFirst()
                .orElse(1000);
        double[][] rates = new double[transitions.length][transitions.length];
        for (int from = 0; from < rates.length; from++) {
            for (int to = 0; to < rates.length; to++) {
                rates[from][to] = from == to ? 0 : transitions[from][to] * per / meanGap;
            }
        }
        return new RateDynamics(rates, per);
    }

    @Override
    public Document document() {
        return new Document().with("rates", rates).with("per", Durations.format(Duration.ofMillis(per)));
    }

    @Override
    public Transitions usual() {
        return usual;
    }

    @Override
    public long unit() {
        return per;
    }

    @Override
    public List<double[][]> matrices() {
        return List.<double[][]>of(rates);
    }

    @Override
    public Dynamics map(UnaryOperator<double[][]> change) {
        return new RateDynamics(change.apply(rates), per);
    }

    /** Records' timestamps may run backwards, which counts as no time. */
    @Override
    public double gap(long lastTime, long time, boolean own) {
        if (time == Event.NO_TIME) {
            throw new BadEvent(Reason.BAD_VALUE, "the event has no time, and a model with rates needs one");
        }
        return lastTime == Event.NO_TIME ? NO_GAP : (double) Math.max(0, time - lastTime);
    }

    @Override
    public long timeAfter(long lastTime, long time, boolean own) {
        return own ? time : Math.max(lastTime, time);
    }

    @Override
    public Transitions into(double gap, double symbol, GapCache cache) {
        double time = gap > 0 ? gap / per : 0;
        return cache.get(0, time, everyState, () -> exponential.gap(time));
    }

    @Override
    public long freeParameters() {
        return Arrays.stream(rates)
                .flatMapToDouble(Arrays::stream)
                .filter(rate -> rate > 0)
                .count();
    }

    @Override
    public double typicalStay(int state) {
        return per / Probabilities.sum(rates[state]);
    }

    @Override
    public double typicalGap() {
        return freeParameters() == 0 ? (double) per : Math.max(1, per / exponential.fastest() / EVENTS_A_STAY);
    }

    @Override
    double[][] absorbing(BitSet states, double units) {
        return new MatrixExponential(IntStream.range(0, rates.length)
                        .mapToObj(from -> states.get(from) ? new double[rates.length] : rates[from])
                        .toArray(double[][]::new))
                .over(units);
    }

    /** The counts are of jumps, with the time spent in each state on the diagonal. */
    @Override
    Counter counter() {
        MatrixExponential.Gradient gradient = exponential.new Gradient();
        return new Counter() {
            @Override
            public void add(Transitions transitions, double[][] derivative) {
                gradient.add(derivative, ((GapTransitions) transitions).gap);
            }

            @Override
            public void finish(Counts moves) {
                double[][] derivative = gradient.finish();
                count((from, to) -> derivative[from][to], moves);
            }
        };
    }

    private void count(ToDoubleBiFunction<Integer, Integer> derivative, Counts moves) {
        for (int from = 0; from < rates.length; from++) {
            for (int to = 0; to < rates.length; to++) {
                moves.add(from, to, derivative.applyAsDouble(from, to) * (from == to ? 1 : rates[from][to]));
            }
        }
    }

    @Override
    void addPrior(double moves, Counts into) {
        count((from, to) -> moves * typicalGap() / per, into);
    }

    @Override
    Dynamics fit(Counts moves) {
        double[][] fitted = new double[rates.length][rates.length];
        for (int from = 0; from < rates.length; from++) {
            double time = moves.get(from, from);
            for (int to = 0; to < rates.length; to++) {
                fitted[from][to] = from == to
                        ? 0
                        : time > Moments.NEGLIGIBLE
                                ? Math.min(moves.get(from, to) / time, FASTEST * per)
                                : rates[from][to];
            }
        }
        return new RateDynamics(fitted, per);
    }
}
