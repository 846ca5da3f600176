package dev.trellis.graph;

import org.jspecify.annotations.Nullable;

/** A way of answering queries, prepared once for a graph. Threads may share it. */
public interface Method {
    /** The most numbers that a junction tree may work through for one event. */
    int MOST_CELLS = 1 << 22;

    /** A junction tree, or loopy belief propagation if that would be too large. */
    static Method of(FactorGraph graph) {
        Cliques cliques = Cliques.of(graph, MOST_CELLS);
        return cliques == null ? new LoopyPropagation(graph) : new JunctionTree(graph, cliques);
    }

    boolean exact();

    /** Roughly how many numbers one event has it work through. */
    long work();

    /** Whether any assignment at all has a probability above zero. */
    boolean possible();

    /** Working memory for one thread. */
    Solver solver();

    /** Answers one query after another. */
    interface Solver {
        /**
         * The answer, or null if the evidence is impossible.
         *
         * @param evidence each variable's state, or {@link FactorGraph#UNOBSERVED}
         */
        @Nullable
        Answer answer(int[] evidence, int[] query, boolean mostProbable);
    }
}
