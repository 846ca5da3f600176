package dev.trellis.internal.hmm;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.hmm.Filter;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.linear.DecompositionSolver;
import org.hipparchus.linear.LUDecomposition;
import org.hipparchus.linear.MatrixUtils;
import org.hipparchus.linear.RealVector;

/**
 * A model's outlook: from each state, the probability of being in or entering some target states within a horizon, and the
 * expected time until then. With the targets made absorbing, the first is a row's mass on them after the horizon. The
 * second solves, for each other state i with moves or rates A,
 *
 * <pre>sum over j of A(i, j) (time(i) - time(j)) = 1</pre>
 */
public final class FirstPassage {
    private static final int MOST_STATES = 256;

    private final Horizon horizon;
    private final BitSet targets = new BitSet();
    private final double[] probabilities;

    /** Infinite from a state that may never reach a target. */
    private final double[] times;

    /**
     * What a file asks for.
     *
     * @param within a number of steps, or a number of milliseconds if it is timed
     */
    public record Horizon(List<String> states, long within, boolean timed) {
        public static Horizon read(Node node, List<String> names, Dynamics dynamics) {
            node.only("states", "within");
            if (names.size() > MOST_STATES) {
                throw node.fault("works with up to " + MOST_STATES + " states");
            }
            List<String> states = node.get("states").names(names.size());
            states.stream().filter(state -> !names.contains(state)).findFirst().ifPresent(state -> {
                throw node.get("states")
                        .fault(Text.quote(state) + " is none of the model's states (" + Text.list(names) + ")");
            });
            Node within = node.get("within");
            boolean timed = Double.isNaN(Text.number(within.text()));
            if (timed ? dynamics.unit() == 0 : dynamics.isContinuous()) {
                throw within.fault(
                        timed
                                ? "a duration needs the model to have a step or rates; otherwise give a number of steps"
                                : "a model with rates has no steps; give a duration, such as 30d");
            }
            return new Horizon(states, timed ? within.duration().toMillis() : within.whole(0, 1_000_000_000), timed);
        }

        public Document document() {
            return new Document()
                    .with("states", states)
                    .with("within", timed ? Durations.format(Duration.ofMillis(within)) : (Object) within);
        }
    }

    public FirstPassage(Horizon horizon, List<String> names, Dynamics dynamics) {
        this.horizon = horizon;
        horizon.states.forEach(state -> targets.set(names.indexOf(state)));
        double unit = horizon.timed ? (double) dynamics.unit() : 1;
        probabilities = Arrays.stream(dynamics.absorbing(targets, horizon.within / unit))
                .mapToDouble(row ->
                        targets.stream().mapToDouble(target -> row[target]).sum())
                .toArray();
        times = Arrays.stream(expectedUnits(dynamics, names.size()))
                .map(units -> units * unit)
                .toArray();
    }

    public Horizon horizon() {
        return horizon;
    }

    private double[] expectedUnits(Dynamics dynamics, int size) {
        BitSet stranded = leadingTo(targets, dynamics, size);
        stranded.flip(0, size);
        BitSet unsure = leadingTo(stranded, dynamics, size);
        int[] sure = IntStream.range(0, size)
                .filter(state -> !unsure.get(state) && !targets.get(state))
                .toArray();
        double[] units = IntStream.range(0, size)
                .mapToDouble(state -> unsure.get(state) ? Double.POSITIVE_INFINITY : 0)
                .toArray();
        if (sure.length > 0) {
            double[][] system = Arrays.stream(sure)
                    .mapToObj(from -> Arrays.stream(sure)
                            .mapToDouble(to -> from == to ? leavingTotal(dynamics, from) : -dynamics.leaving(from)[to])
                            .toArray())
                    .toArray(double[][]::new);
            DecompositionSolver solver =
                    new LUDecomposition(MatrixUtils.createRealMatrix(system), Double.MIN_NORMAL).getSolver();
            // It is singular only by rounding, when the way to a target is too faint for a double.
            RealVector solved = solver.isNonSingular()
                    ? solver.solve(new ArrayRealVector(sure.length, 1))
                    : new ArrayRealVector(sure.length, Double.POSITIVE_INFINITY);
            IntStream.range(0, sure.length)
                    .forEach(i ->
                            units[sure[i]] = solved.getEntry(i) > 0 ? solved.getEntry(i) : Double.POSITIVE_INFINITY);
        }
        return units;
    }

    /** Summed, because 1 less the probability of staying would lose a rare move to rounding. */
    private static double leavingTotal(Dynamics dynamics, int from) {
        double[] moves = dynamics.leaving(from);
        return IntStream.range(0, moves.length)
                .filter(to -> to != from)
                .mapToDouble(to -> moves[to])
                .sum();
    }

    /** Some states, and all that can reach them without passing a target. */
    private BitSet leadingTo(BitSet ends, Dynamics dynamics, int size) {
        BitSet found = (BitSet) ends.clone();
        IntArrayList open = IntArrayList.toList(ends.stream());
        while (!open.isEmpty()) {
            int to = open.popInt();
            IntStream.range(0, size)
                    .filter(from -> !found.get(from) && !targets.get(from) && dynamics.leaving(from)[to] > 0)
                    .forEach(from -> {
                        found.set(from);
                        open.add(from);
                    });
        }
        return found;
    }

    /** The outlook from a filter's present belief. */
    public Filter.Outlook of(Filter filter) {
        double probability = 0;
        double expected = 0;
        for (int state = 0; state < times.length; state++) {
            double belief = filter.probability(state);
            probability += belief * probabilities[state];
            expected += Double.isFinite(times[state])
                    ? belief * times[state]
                    : filter.logProbability(state) > NEGATIVE_INFINITY ? times[state] : 0;
        }
        return new Filter.Outlook(Math.min(probability, 1), Double.isFinite(expected) ? expected : null);
    }
}
