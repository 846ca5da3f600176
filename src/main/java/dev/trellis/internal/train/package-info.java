/** The choices that training makes for the user: fields, families, weights, order and digits. */
@NullMarked
package dev.trellis.internal.train;

import org.jspecify.annotations.NullMarked;
