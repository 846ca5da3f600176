/** The handler of classifiers, with late labels. */
@NullMarked
package dev.trellis.engine.classify;

import org.jspecify.annotations.NullMarked;
