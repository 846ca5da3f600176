package dev.trellis.graph;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.math.Probabilities;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Exact inference by belief propagation on a junction tree. It runs on plain probabilities, and again on logarithms for
 * the rare event that might underflow them.
 */
final class JunctionTree implements Method {
    /** No product that is known to stay above this can lose a possible state. */
    private static final double SAFE = 1e-250;

    private final FactorGraph graph;
    private final Cliques cliques;
    private final Node[] nodes;

    /** What the cliques' tables were divided by, as a logarithm. */
    private final double logScale;

    private final double logPartition;

    /**
     * A clique.
     *
     * @param least its least value above zero, the greatest being 1
     * @param up each of its cells' place in the message to its parent
     * @param down each of its parent's cells' place in that message
     */
    private record Node(
            int[] scope,
            int parent,
            double[] logs,
            double[] values,
            double least,
            int separator,
            int[] up,
            int[] down) {}

    JunctionTree(FactorGraph graph, Cliques cliques) {
        this.graph = graph;
        this.cliques = cliques;
        double[][] logs = Arrays.stream(cliques.scopes())
                .map(scope -> new double[(int) graph.cells(scope)])
                .toArray(double[][]::new);
        for (Factor factor : graph.factors()) {
            int home = cliques.homeOf(factor.scope());
            Algebra.LOGS.absorb(logs[home], graph.projection(cliques.scopes()[home], factor.scope()), factor.logs());
        }
        logScale = Arrays.stream(logs).mapToDouble(JunctionTree::rescale).sum();
        nodes = IntStream.range(0, logs.length)
                .mapToObj(clique -> node(clique, logs[clique]))
                .toArray(Node[]::new);
        logPartition = new Propagation().collect(graph.noEvidence(), Algebra.LOGS);
    }

    private static double rescale(double[] logs) {
        double top = Probabilities.max(logs, logs.length);
        Arrays.setAll(logs, cell -> Algebra.LOGS.divide(logs[cell], top));
        return top;
    }

    private Node node(int clique, double[] logs) {
        int[] scope = cliques.scopes()[clique];
        int parent = cliques.parents()[clique];
        int[] above = parent < 0 ? new int[0] : cliques.scopes()[parent];
        int[] shared = Arrays.stream(scope)
                .filter(variable -> graph.stride(above, variable) > 0)
                .toArray();
        return new Node(
                scope,
                parent,
                logs,
                Arrays.stream(logs).map(Math::exp).toArray(),
                Math.exp(Arrays.stream(logs)
                        .filter(log -> log > NEGATIVE_INFINITY)
                        .min()
                        .orElse(0)),
                (int) graph.cells(shared),
                graph.projection(scope, shared),
                graph.projection(above, shared));
    }

    @Override
    public boolean exact() {
        return true;
    }

    @Override
    public long work() {
        return cliques.work();
    }

    @Override
    public boolean possible() {
        return logPartition > NEGATIVE_INFINITY;
    }

    @Override
    public Solver solver() {
        return new Propagation();
    }

    private final class Propagation implements Solver {
        private final double[][] tables =
                Arrays.stream(nodes).map(node -> new double[node.logs.length]).toArray(double[][]::new);
        private final double[][] messages =
                Arrays.stream(nodes).map(node -> new double[node.separator]).toArray(double[][]::new);
        private final double[][] replies =
                Arrays.stream(nodes).map(node -> new double[node.separator]).toArray(double[][]::new);
        private final double[] bounds = new double[nodes.length];
        private final boolean[] needed = new boolean[nodes.length];

        @Override
        public @Nullable Answer answer(int[] evidence, int[] query, boolean mostProbable) {
            Algebra algebra = Algebra.PLAIN;
            double logWeight = collect(evidence, algebra);
            if (Double.isNaN(logWeight)) {
                algebra = Algebra.LOGS;
                logWeight = collect(evidence, algebra);
            }
            if (logWeight == NEGATIVE_INFINITY) {
                return null;
            }
            distribute(query, algebra);
            double[][] marginals = new double[query.length][];
            for (int i = 0; i < query.length; i++) {
                marginals[i] = marginal(query[i], algebra);
            }
            return new Answer(
                    marginals,
                    Math.min(0, logWeight - logPartition),
                    true,
                    mostProbable ? mostProbable(evidence) : null);
        }

        /** Passes messages to the roots. Returns the log weight of the evidence, or NaN if plain numbers will not do. */
        double collect(int[] evidence, Algebra algebra) {
            reset(evidence, algebra);
            double logWeight = logScale;
            for (int clique = 0; clique < nodes.length; clique++) {
                Node node = nodes[clique];
                if (algebra == Algebra.PLAIN && bounds[clique] < SAFE) {
                    return Double.NaN;
                }
                algebra.project(tables[clique], node.up, messages[clique]);
                System.arraycopy(messages[clique], 0, replies[clique], 0, node.separator);
                logWeight += algebra.normalise(replies[clique]);
                if (node.parent >= 0) {
                    algebra.absorb(tables[node.parent], node.down, replies[clique]);
                    bounds[node.parent] *= leastAboveZero(replies[clique]);
                }
            }
            return logWeight;
        }

        private static double leastAboveZero(double[] message) {
            double least = 1;
            for (double value : message) {
                least = value > 0 && value < least ? value : least;
            }
            return least;
        }

        private void reset(int[] evidence, Algebra algebra) {
            for (int clique = 0; clique < nodes.length; clique++) {
                Node node = nodes[clique];
                System.arraycopy(
                        algebra == Algebra.PLAIN ? node.values : node.logs, 0, tables[clique], 0, node.logs.length);
                bounds[clique] = node.least;
            }
            for (int variable = 0; variable < evidence.length; variable++) {
                if (evidence[variable] != FactorGraph.UNOBSERVED) {
                    keepOnly(cliques.homes()[variable], variable, evidence[variable], algebra.zero);
                }
            }
        }

        private void keepOnly(int clique, int variable, int state, double zero) {
            int stride = graph.stride(nodes[clique].scope, variable);
            int period = stride * graph.states(variable);
            for (int start = 0; start < tables[clique].length; start += period) {
                Arrays.fill(tables[clique], start, start + state * stride, zero);
                Arrays.fill(tables[clique], start + (state + 1) * stride, start + period, zero);
            }
        }

        /** Turns the tables on the way to the queried variables into posteriors. */
        private void distribute(int[] query, Algebra algebra) {
            Arrays.fill(needed, false);
            for (int variable : query) {
                for (int clique = cliques.homes()[variable];
                        clique >= 0 && !needed[clique];
                        clique = nodes[clique].parent) {
                    needed[clique] = true;
                }
            }
            for (int clique = nodes.length - 1; clique >= 0; clique--) {
                if (needed[clique]) {
                    Node node = nodes[clique];
                    double[] reply = replies[clique];
                    if (node.parent >= 0) {
                        algebra.project(tables[node.parent], node.down, reply);
                    }
                    for (int cell = 0; cell < reply.length; cell++) {
                        reply[cell] = algebra.divide(reply[cell], messages[clique][cell]);
                    }
                    algebra.absorb(tables[clique], node.up, reply);
                }
            }
        }

        private double[] marginal(int variable, Algebra algebra) {
            int clique = cliques.homes()[variable];
            double[] table = tables[clique];
            double[] marginal = new double[graph.states(variable)];
            int stride = graph.stride(nodes[clique].scope, variable);
            for (int cell = 0, state = 0; cell < table.length; state = state + 1 == marginal.length ? 0 : state + 1) {
                for (int end = cell + stride; cell < end; cell++) {
                    marginal[state] += algebra == Algebra.PLAIN ? table[cell] : Math.exp(table[cell]);
                }
            }
            Probabilities.normalise(marginal);
            return marginal;
        }

        /** From each root down, takes each clique's best cell among those that agree with its parent's. */
        private int[] mostProbable(int[] evidence) {
            collect(evidence, Algebra.BEST);
            int[] assignment = new int[graph.size()];
            int[] chosen = new int[nodes.length];
            for (int clique = nodes.length - 1; clique >= 0; clique--) {
                Node node = nodes[clique];
                double[] table = tables[clique];
                int agreed = node.parent < 0 ? 0 : node.down[chosen[node.parent]];
                Arrays.setAll(table, cell -> node.up[cell] == agreed ? table[cell] : NEGATIVE_INFINITY);
                chosen[clique] = Probabilities.argMax(table, table.length);
                for (int variable : node.scope) {
                    assignment[variable] = chosen[clique] / graph.stride(node.scope, variable) % graph.states(variable);
                }
            }
            return assignment;
        }
    }
}
