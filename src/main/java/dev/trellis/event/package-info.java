/** What goes in and what comes out: events, results, refusals, and the frame around stored bytes. */
@NullMarked
package dev.trellis.event;

import org.jspecify.annotations.NullMarked;
