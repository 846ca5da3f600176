package dev.trellis.graph;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Belief propagation on the factor graph itself, in logarithms. It is exact on trees, and an approximation elsewhere. */
final class LoopyPropagation implements Method {
    private static final int MOST_ROUNDS = 200;
    private static final int LEAST_ROUNDS = 3;

    /** The cells that one query may visit, so that no event holds up a transaction. */
    private static final long MOST_WORK = 100_000_000;

    private static final double SETTLED = 1e-8;
    private static final double DAMPING = 0.3;

    private final FactorGraph graph;
    private final List<Factor> factors;

    /** For each factor and each of its variables, each cell's state of that variable. */
    private final int[][][] maps;

    private final long cells;
    private final int rounds;
    private final double logPartition;

    LoopyPropagation(FactorGraph graph) {
        this.graph = graph;
        factors = graph.factors();
        Map<List<Integer>, int[]> shared = new HashMap<>();
        maps = factors.stream()
                .map(factor -> Arrays.stream(factor.scope())
                        .mapToObj(variable -> shared.computeIfAbsent(
                                List.of(
                                        factor.logs().length,
                                        graph.stride(factor.scope(), variable),
                                        graph.states(variable)),
                                shape -> graph.projection(factor.scope(), new int[] {variable})))
                        .toArray(int[][]::new))
                .toArray(int[][][]::new);
        cells = 1
                + factors.stream()
                        .mapToLong(factor -> (long) factor.logs().length * factor.scope().length)
                        .sum();
        rounds = (int) Math.max(LEAST_ROUNDS, Math.min(MOST_ROUNDS, MOST_WORK / cells));
        logPartition = graph.directed() ? 0 : new Run(graph.noEvidence(), Algebra.LOGS).logWeight();
    }

    @Override
    public boolean exact() {
        return false;
    }

    @Override
    public long work() {
        return 4 * cells * rounds;
    }

    @Override
    public boolean possible() {
        return logPartition > NEGATIVE_INFINITY;
    }

    @Override
    public Solver solver() {
        return (evidence, query, mostProbable) -> {
            Run run = new Run(evidence, Algebra.LOGS);
            double logWeight = run.logWeight();
            if (logWeight == NEGATIVE_INFINITY) {
                return null;
            }
            Run best = mostProbable ? new Run(evidence, Algebra.BEST) : null;
            return new Answer(
                    Arrays.stream(query)
                            .mapToObj(variable -> Arrays.stream(run.belief(variable))
                                    .map(Math::exp)
                                    .toArray())
                            .toArray(double[][]::new),
                    Math.min(0, logWeight - logPartition),
                    run.converged && (best == null || best.converged),
                    best == null
                            ? null
                            : IntStream.range(0, graph.size())
                                    .map(variable ->
                                            Probabilities.argMax(best.belief(variable), graph.states(variable)))
                                    .toArray());
        };
    }

    /** The messages for one set of evidence. */
    private final class Run {
        private final Algebra algebra;

        /** From each factor to each of its variables. */
        private final double[][][] messages;

        /** For each variable, the evidence plus all messages to it. A state that any of them rules out stays out. */
        private final double[][] totals = new double[graph.size()][];

        private boolean converged;

        Run(int[] evidence, Algebra algebra) {
            this.algebra = algebra;
            messages = factors.stream()
                    .map(factor -> Arrays.stream(factor.scope())
                            .mapToObj(variable -> new double[graph.states(variable)])
                            .toArray(double[][]::new))
                    .toArray(double[][][]::new);
            Arrays.setAll(
                    totals,
                    variable -> IntStream.range(0, graph.states(variable))
                            .mapToDouble(
                                    state -> evidence[variable] == FactorGraph.UNOBSERVED || evidence[variable] == state
                                            ? 0
                                            : NEGATIVE_INFINITY)
                            .toArray());
            for (int round = 0; round < rounds && !converged; round++) {
                double change = 0;
                for (int i = 0; i < factors.size(); i++) {
                    // Back and forth, so that news crosses a long chain in either direction in two rounds.
                    change = Math.max(
                            change, update(round % 2 == 0 ? i : factors.size() - 1 - i, round < 2 ? 0 : DAMPING));
                }
                converged = change < SETTLED;
            }
        }

        /** What a variable tells a factor: all that it has heard from elsewhere. */
        private double[] incoming(int factor, int place) {
            double[] total = totals[factors.get(factor).scope()[place]];
            double[] incoming = new double[total.length];
            Arrays.setAll(incoming, state -> total[state] - messages[factor][place][state]);
            return incoming;
        }

        private double[] joint(int factor) {
            double[] table = factors.get(factor).logs().clone();
            for (int place = 0; place < maps[factor].length; place++) {
                algebra.absorb(table, maps[factor][place], incoming(factor, place));
            }
            return table;
        }

        /** Renews a factor's messages, and returns the greatest change in any. */
        private double update(int factor, double damping) {
            double[] joint = joint(factor);
            double change = 0;
            for (int place = 0; place < maps[factor].length; place++) {
                double[] total = totals[factors.get(factor).scope()[place]];
                double[] message = messages[factor][place];
                double[] incoming = incoming(factor, place);
                double[] fresh = new double[total.length];
                algebra.project(joint, maps[factor][place], fresh);
                Arrays.setAll(fresh, state -> algebra.divide(fresh[state], incoming[state]));
                algebra.normalise(fresh);
                for (int state = 0; state < total.length; state++) {
                    double step =
                            fresh[state] == NEGATIVE_INFINITY ? 0 : (1 - damping) * (fresh[state] - message[state]);
                    change = Math.max(
                            change,
                            fresh[state] == NEGATIVE_INFINITY && total[state] > NEGATIVE_INFINITY ? 1 : Math.abs(step));
                    message[state] += step;
                    total[state] += fresh[state] == NEGATIVE_INFINITY ? NEGATIVE_INFINITY : step;
                }
            }
            return change;
        }

        double[] belief(int variable) {
            double[] belief = totals[variable].clone();
            algebra.normalise(belief);
            return belief;
        }

        /** Bethe's estimate of the log weight of the evidence; minus infinity if a variable has no state left. */
        double logWeight() {
            double[] sums = Arrays.stream(totals)
                    .mapToDouble(total -> Probabilities.logSum(total, total.length))
                    .toArray();
            double logWeight = Probabilities.sum(sums);
            for (int factor = 0; factor < factors.size() && logWeight > NEGATIVE_INFINITY; factor++) {
                double[] joint = joint(factor);
                logWeight += Probabilities.logSum(joint, joint.length)
                        - Arrays.stream(factors.get(factor).scope())
                                .mapToDouble(variable -> sums[variable])
                                .sum();
            }
            return logWeight;
        }
    }
}
