package dev.trellis.graph;

import static java.lang.Double.NEGATIVE_INFINITY;

import dev.trellis.internal.math.Probabilities;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The cliques of a triangulated graph, joined into a forest. A clique comes before its parent.
 *
 * @param parents each clique's parent, or -1
 * @param homes for each variable, the clique in which it was eliminated
 * @param ranks when each variable was eliminated
 * @param work the cells that passing every message visits
 */
record Cliques(int[][] scopes, int[] parents, int[] homes, int[] ranks, long work) {
    /** Eliminates variables by least fill-in. Returns null if the work would pass a limit. */
    static @Nullable Cliques of(FactorGraph graph, int limit) {
        List<IntSet> neighbours = graph.neighbours();
        double[] costs = new double[graph.size()];
        Arrays.setAll(costs, variable -> -cost(graph, neighbours, variable, limit));
        int[][] scopes = new int[graph.size()][];
        int[] ranks = new int[graph.size()];
        double cells = 0;
        for (int rank = 0; rank < ranks.length; rank++) {
            int variable = Probabilities.argMax(costs, costs.length);
            scopes[rank] = IntStream.concat(
                            IntStream.of(variable), neighbours.get(variable).intStream())
                    .toArray();
            ranks[variable] = rank;
            cells += graph.cells(scopes[rank]);
            if (cells > 2.0 * limit || costs[variable] == -Double.MAX_VALUE) {
                return null;
            }
            eliminate(variable, neighbours)
                    .forEach(changed -> costs[changed] = -cost(graph, neighbours, changed, limit));
            costs[variable] = NEGATIVE_INFINITY;
        }
        Cliques cliques = join(graph, scopes, ranks);
        return cliques.work <= limit ? cliques : null;
    }

    /** The edges that eliminating a variable would add, and then the size of its clique to break ties. */
    private static double cost(FactorGraph graph, List<IntSet> neighbours, int variable, int limit) {
        if (neighbours.get(variable).size() > 2 * Integer.SIZE) {
            return Double.MAX_VALUE;
        }
        int[] others = neighbours.get(variable).toIntArray();
        double cells = graph.cells(others) * graph.states(variable);
        if (cells > limit) {
            return Double.MAX_VALUE;
        }
        int missing = 0;
        for (int i = 0; i < others.length; i++) {
            for (int j = 0; j < i; j++) {
                missing += neighbours.get(others[i]).contains(others[j]) ? 0 : 1;
            }
        }
        return missing + cells / (limit + 1.0);
    }

    /** Joins a variable's neighbours to each other, and returns the variables whose cost may have changed. */
    private static IntSet eliminate(int variable, List<IntSet> neighbours) {
        int[] others = neighbours.get(variable).toIntArray();
        IntSet changed = new IntOpenHashSet(others);
        Arrays.stream(others).forEach(one -> neighbours.get(one).remove(variable));
        for (int one : others) {
            for (int other : others) {
                if (one != other
                        && neighbours.get(one).add(other)
                        && neighbours.get(one).size() <= neighbours.get(other).size() + 1) {
                    neighbours
                            .get(one)
                            .intStream()
                            .filter(neighbours.get(other)::contains)
                            .forEach(changed::add);
                }
            }
        }
        return changed;
    }

    /** A clique's parent is that of its next variable to go. A parent that adds nothing to its child takes its place. */
    private static Cliques join(FactorGraph graph, int[][] eliminated, int[] ranks) {
        int count = eliminated.length;
        int[][] scopes = eliminated.clone();
        int[] above = new int[count];
        boolean[] absorbed = new boolean[count];
        for (int rank = 0; rank < count; rank++) {
            int parent = Arrays.stream(eliminated[rank])
                    .skip(1)
                    .map(variable -> ranks[variable])
                    .min()
                    .orElse(-1);
            above[rank] = parent;
            absorbed[rank] = parent >= 0
                    && scopes[parent].length == eliminated[parent].length
                    && eliminated[parent].length == eliminated[rank].length - 1;
            if (absorbed[rank]) {
                scopes[parent] = scopes[rank];
            }
        }
        int[] kept = IntStream.range(0, count).filter(rank -> !absorbed[rank]).toArray();
        int[] places = new int[count];
        for (int rank = count - 1; rank >= 0; rank--) {
            places[rank] = absorbed[rank] ? places[above[rank]] : Arrays.binarySearch(kept, rank);
        }
        double work = Arrays.stream(kept)
                .mapToDouble(rank -> graph.cells(scopes[rank])
                        + (above[rank] < 0 ? 0 : graph.cells(scopes[kept[places[above[rank]]]])))
                .sum();
        return new Cliques(
                Arrays.stream(kept).mapToObj(rank -> scopes[rank]).toArray(int[][]::new),
                Arrays.stream(kept)
                        .map(rank -> above[rank] < 0 ? -1 : places[above[rank]])
                        .toArray(),
                Arrays.stream(ranks).map(rank -> places[rank]).toArray(),
                ranks,
                (long) work);
    }

    /** A clique that has all of a factor's variables. */
    int homeOf(int[] scope) {
        return Arrays.stream(scope)
                .boxed()
                .min(Comparator.comparingInt(variable -> ranks[variable]))
                .map(variable -> homes[variable])
                .orElse(0);
    }
}
