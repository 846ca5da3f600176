/** Named fields, and reading an event into a row of numbers. */
@NullMarked
package dev.trellis.internal.field;

import org.jspecify.annotations.NullMarked;
