/** Transition matrices, forecasts and the two steps of EM. */
@NullMarked
package dev.trellis.internal.hmm;

import org.jspecify.annotations.NullMarked;
