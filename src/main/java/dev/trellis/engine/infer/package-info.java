/** The handlers of networks and images, which keep no state. */
@NullMarked
package dev.trellis.engine.infer;

import org.jspecify.annotations.NullMarked;
