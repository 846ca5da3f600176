/** A partition's keyed state and deadlines, and the models that they belong to. */
@NullMarked
package dev.trellis.engine.state;

import org.jspecify.annotations.NullMarked;
