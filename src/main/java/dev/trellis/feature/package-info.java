/** The distributions that an HMM's states give to the fields of an event. */
@NullMarked
package dev.trellis.feature;

import org.jspecify.annotations.NullMarked;
