/** The commands, their configuration, and the wiring of the service. */
@NullMarked
package dev.trellis.cli;

import org.jspecify.annotations.NullMarked;
