/** One handler for each kind of model, holding the rules by which events become results. Drivers supply the ports. */
@NullMarked
package dev.trellis.engine;

import org.jspecify.annotations.NullMarked;
