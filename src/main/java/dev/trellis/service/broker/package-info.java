/** The embedded broker. */
@NullMarked
package dev.trellis.service.broker;

import org.jspecify.annotations.NullMarked;
