/** Model files: reading, validating and writing them. */
@NullMarked
package dev.trellis.model;

import org.jspecify.annotations.NullMarked;
