/** The vector kernels and their scalar twins. */
@NullMarked
package dev.trellis.internal.math;

import org.jspecify.annotations.NullMarked;
