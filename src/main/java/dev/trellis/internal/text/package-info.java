/** Cells as text, and text in messages. */
@NullMarked
package dev.trellis.internal.text;

import org.jspecify.annotations.NullMarked;
