/** One partition's handlers, whatever runs them. */
@NullMarked
package dev.trellis.engine;

import org.jspecify.annotations.NullMarked;
