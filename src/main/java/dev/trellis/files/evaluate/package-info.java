/** Scoring frozen models on held-out events, and the report of that. */
@NullMarked
package dev.trellis.files.evaluate;

import org.jspecify.annotations.NullMarked;
