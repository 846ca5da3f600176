/** Readers and writers of model files, as trees of values. */
@NullMarked
package dev.trellis.internal.format;

import org.jspecify.annotations.NullMarked;
