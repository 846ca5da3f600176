/** Bytes to events and results to bytes; sources; the schema registry. */
@NullMarked
package dev.trellis.service.wire;

import org.jspecify.annotations.NullMarked;
