/** How fields are read, the distributions that states and classes give them, and their mergeable statistics. */
@NullMarked
package dev.trellis.feature;

import org.jspecify.annotations.NullMarked;
