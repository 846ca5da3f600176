/** What a handler is, and the ports that it reaches the world through. */
@NullMarked
package dev.trellis.engine.handler;

import org.jspecify.annotations.NullMarked;
