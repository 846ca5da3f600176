/** Sufficient statistics that merge. */
@NullMarked
package dev.trellis.internal.statistics;

import org.jspecify.annotations.NullMarked;
