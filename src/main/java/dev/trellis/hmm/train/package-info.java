/** Training an HMM from raw events, with its families and its number of states chosen for the user. */
@NullMarked
package dev.trellis.hmm.train;

import org.jspecify.annotations.NullMarked;
