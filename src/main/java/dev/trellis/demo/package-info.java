/** The data and the report of the demo. */
@NullMarked
package dev.trellis.demo;

import org.jspecify.annotations.NullMarked;
