/** The metrics of an instance. */
@NullMarked
package dev.trellis.service.metrics;

import org.jspecify.annotations.NullMarked;
