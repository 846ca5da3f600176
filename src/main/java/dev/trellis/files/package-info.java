/** Event files and images, and the driver that runs a model over them without a broker. */
@NullMarked
package dev.trellis.files;

import org.jspecify.annotations.NullMarked;
