/** What goes into a handler and what comes out. */
@NullMarked
package dev.trellis.engine.event;

import org.jspecify.annotations.NullMarked;
