/** The bytes of stored values. */
@NullMarked
package dev.trellis.internal.codec;

import org.jspecify.annotations.NullMarked;
