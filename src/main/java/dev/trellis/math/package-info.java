/** Numeric kernels, on the Vector API and in plain loops, and arithmetic on logarithms. */
@NullMarked
package dev.trellis.math;

import org.jspecify.annotations.NullMarked;
