package dev.trellis.graph;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jgrapht.Graph;
import org.jgrapht.GraphPath;
import org.jgrapht.Graphs;
import org.jgrapht.alg.cycle.CycleDetector;
import org.jgrapht.alg.shortestpath.BFSShortestPath;
import org.jgrapht.graph.DefaultDirectedGraph;
import org.jgrapht.graph.DefaultEdge;
import org.jgrapht.graph.EdgeReversedGraph;
import org.jgrapht.traverse.BreadthFirstIterator;

/** Independence as the graph shows it: d-separation if it is directed, and plain separation if not. */
public final class Separation {
    private static final Step START = new Step(-1, false);
    private static final Step GOAL = new Step(-2, false);

    private Separation() {}

    /** A variable on a path, and whether the path came to it along an arrow. */
    private record Step(int variable, boolean alongArrow) {}

    /** A shortest open path from one set to another, as its variables; empty if the sets are independent. */
    public static List<Integer> openPath(FactorGraph graph, Set<Integer> from, Set<Integer> to, Set<Integer> given) {
        Graph<Step, DefaultEdge> moves = new DefaultDirectedGraph<>(DefaultEdge.class);
        Graphs.addAllVertices(moves, List.of(START, GOAL));
        Set<Integer> openColliders = graph.directed() ? ancestors(graph, given) : Set.of();
        for (int[] edge : graph.edges()) {
            for (boolean arrived : List.of(false, true)) {
                if (!given.contains(edge[0])) {
                    Graphs.addEdgeWithVertices(moves, new Step(edge[0], arrived), new Step(edge[1], graph.directed()));
                }
                // To come along one arrow and leave against another is to pass a collider.
                if (arrived ? openColliders.contains(edge[1]) : !given.contains(edge[1])) {
                    Graphs.addEdgeWithVertices(moves, new Step(edge[1], arrived), new Step(edge[0], false));
                }
            }
        }
        from.stream()
                .filter(variable -> !given.contains(variable))
                .forEach(variable -> Graphs.addEdgeWithVertices(moves, START, new Step(variable, false)));
        to.stream()
                .filter(variable -> !given.contains(variable))
                .flatMap(variable -> Stream.of(new Step(variable, false), new Step(variable, true)))
                .forEach(end -> Graphs.addEdgeWithVertices(moves, end, GOAL));
        GraphPath<Step, DefaultEdge> path = BFSShortestPath.findPathBetween(moves, START, GOAL);
        return path == null
                ? List.of()
                : path.getVertexList().stream()
                        .map(Step::variable)
                        .filter(variable -> variable >= 0)
                        .toList();
    }

    private static Graph<Integer, DefaultEdge> arrows(FactorGraph graph) {
        Graph<Integer, DefaultEdge> arrows = new DefaultDirectedGraph<>(DefaultEdge.class);
        IntStream.range(0, graph.size()).forEach(arrows::addVertex);
        graph.edges().forEach(edge -> arrows.addEdge(edge[0], edge[1]));
        return arrows;
    }

    /** Some variables and all their ancestors. */
    private static Set<Integer> ancestors(FactorGraph graph, Set<Integer> variables) {
        Set<Integer> found = new HashSet<>();
        if (!variables.isEmpty()) {
            new BreadthFirstIterator<>(new EdgeReversedGraph<>(arrows(graph)), variables).forEachRemaining(found::add);
        }
        return found;
    }

    /** The variables of a directed graph that are their own ancestors. */
    public static Set<Integer> cycles(FactorGraph graph) {
        return new TreeSet<>(new CycleDetector<>(arrows(graph)).findCycles());
    }
}
