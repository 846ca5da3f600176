package dev.trellis.graph;

import org.jspecify.annotations.Nullable;

/**
 * What some evidence implies.
 *
 * @param marginals the probabilities of each queried variable's states, in the query's order
 * @param logEvidence the logarithm of the probability of the evidence
 * @param assignment every variable's state in the most probable assignment, if that was asked for
 */
public record Answer(double[][] marginals, double logEvidence, boolean converged, int @Nullable [] assignment) {}
