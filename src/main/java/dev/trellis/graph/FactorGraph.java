package dev.trellis.graph;

import it.unimi.dsi.fastutil.ints.IntRBTreeSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A distribution over discrete variables, in proportion to the product of its factors.
 *
 * @param directed whether each factor is one variable's table given its parents
 */
public record FactorGraph(List<Variable> variables, List<Factor> factors, boolean directed) {
    /** The evidence for a variable that is not observed. */
    public static final int UNOBSERVED = -1;

    public record Variable(String name, List<String> states) {}

    public int size() {
        return variables.size();
    }

    public int states(int variable) {
        return variables.get(variable).states.size();
    }

    public int[] noEvidence() {
        int[] evidence = new int[size()];
        Arrays.fill(evidence, UNOBSERVED);
        return evidence;
    }

    /** How many joint states some variables have. It is a double, because that may be astronomical. */
    public double cells(int[] scope) {
        double cells = 1;
        for (int variable : scope) {
            cells *= states(variable);
        }
        return cells;
    }

    /** For each cell of a table over some variables, its cell in a table over some of them. */
    int[] projection(int[] whole, int[] part) {
        int[] map = {0};
        for (int variable : whole) {
            int stride = stride(part, variable);
            int states = states(variable);
            int[] shorter = map;
            map = new int[shorter.length * states];
            Arrays.setAll(map, cell -> shorter[cell / states] + cell % states * stride);
        }
        return map;
    }

    /** How far apart a variable's states are in a table, or 0 if the table is not over it. */
    int stride(int[] scope, int variable) {
        int stride = 1;
        for (int i = scope.length - 1; i >= 0; stride *= states(scope[i--])) {
            if (scope[i] == variable) {
                return stride;
            }
        }
        return 0;
    }

    /** For each variable, the others that share a factor with it. */
    List<IntSet> neighbours() {
        List<IntSet> neighbours =
                Stream.<IntSet>generate(IntRBTreeSet::new).limit(size()).toList();
        for (Factor factor : factors) {
            for (int variable : factor.scope()) {
                Arrays.stream(factor.scope()).filter(other -> other != variable).forEach(neighbours.get(variable)::add);
            }
        }
        return neighbours;
    }

    /** Arrows from parents to children if it is directed, and otherwise each pair of neighbours once. */
    public List<int[]> edges() {
        if (directed) {
            return factors.stream()
                    .map(Factor::scope)
                    .flatMap(scope -> Arrays.stream(scope, 0, scope.length - 1)
                            .mapToObj(parent -> new int[] {parent, scope[scope.length - 1]}))
                    .toList();
        }
        List<IntSet> neighbours = neighbours();
        return IntStream.range(0, size())
                .boxed()
                .flatMap(one -> neighbours
                        .get(one)
                        .intStream()
                        .filter(other -> other > one)
                        .mapToObj(other -> new int[] {one, other}))
                .toList();
    }
}
