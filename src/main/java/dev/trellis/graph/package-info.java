/** Bayesian and Markov networks as factor graphs, their inference and independences, and the Ising model of images. */
@NullMarked
package dev.trellis.graph;

import org.jspecify.annotations.NullMarked;
