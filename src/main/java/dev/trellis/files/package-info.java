/** Pictures and temporary files. */
@NullMarked
package dev.trellis.files;

import org.jspecify.annotations.NullMarked;
