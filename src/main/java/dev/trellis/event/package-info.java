/** An event, and the errors that bad input causes. */
@NullMarked
package dev.trellis.event;

import org.jspecify.annotations.NullMarked;
