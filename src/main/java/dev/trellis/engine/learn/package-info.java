/** How partitions keep and share what they learn. */
@NullMarked
package dev.trellis.engine.learn;

import org.jspecify.annotations.NullMarked;
