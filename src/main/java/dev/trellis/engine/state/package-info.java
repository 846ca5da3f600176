/** A partition's keyed state and deadlines, and whose they are. */
@NullMarked
package dev.trellis.engine.state;

import org.jspecify.annotations.NullMarked;
