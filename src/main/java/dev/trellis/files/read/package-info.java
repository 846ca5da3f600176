/** Reading CSV and JSON Lines as events. */
@NullMarked
package dev.trellis.files.read;

import org.jspecify.annotations.NullMarked;
