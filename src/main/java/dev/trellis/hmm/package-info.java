/** Hidden Markov models: the forward filter, online Viterbi, smoothing, training and simulation. */
@NullMarked
package dev.trellis.hmm;

import org.jspecify.annotations.NullMarked;
