/** What a classifier learns, and the likelihoods that it computes from that. */
@NullMarked
package dev.trellis.internal.bayes;

import org.jspecify.annotations.NullMarked;
