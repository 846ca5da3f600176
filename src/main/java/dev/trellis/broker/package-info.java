/** A single-node Kafka broker inside the service's process. */
@NullMarked
package dev.trellis.broker;

import org.jspecify.annotations.NullMarked;
