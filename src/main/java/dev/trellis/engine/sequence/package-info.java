/** The handler of HMMs: each key's sequence. */
@NullMarked
package dev.trellis.engine.sequence;

import org.jspecify.annotations.NullMarked;
