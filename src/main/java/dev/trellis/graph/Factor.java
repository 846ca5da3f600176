package dev.trellis.graph;

/**
 * A function of some variables.
 *
 * @param scope the variables; in a directed graph, the parents and then the child
 * @param logs the logarithms of its values, the last variable changing fastest
 */
public record Factor(int[] scope, double[] logs) {}
