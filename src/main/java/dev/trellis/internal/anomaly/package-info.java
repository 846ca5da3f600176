/** Tells anomalies from a sequence's usual surprise. */
@NullMarked
package dev.trellis.internal.anomaly;

import org.jspecify.annotations.NullMarked;
