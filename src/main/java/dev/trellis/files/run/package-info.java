/** Running a model over a file, without a broker. */
@NullMarked
package dev.trellis.files.run;

import org.jspecify.annotations.NullMarked;
