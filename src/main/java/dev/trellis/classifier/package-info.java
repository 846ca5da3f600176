/** Naive and semi-naive Bayes classifiers that learn one event at a time. */
@NullMarked
package dev.trellis.classifier;

import org.jspecify.annotations.NullMarked;
