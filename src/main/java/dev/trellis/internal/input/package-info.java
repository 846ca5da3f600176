/** Inputs that a model derives from a sequence's events, and what it remembers for them. */
@NullMarked
package dev.trellis.internal.input;

import org.jspecify.annotations.NullMarked;
