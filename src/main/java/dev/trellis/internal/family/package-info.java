/** The families of distributions. Each is one file, and one line in {@code Families}. */
@NullMarked
package dev.trellis.internal.family;

import org.jspecify.annotations.NullMarked;
