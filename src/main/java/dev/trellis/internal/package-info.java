/** What the library needs and users may not call. Anything here can change in any release. */
@NullMarked
package dev.trellis.internal;

import org.jspecify.annotations.NullMarked;
