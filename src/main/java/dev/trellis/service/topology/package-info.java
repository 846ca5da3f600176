/** The Kafka Streams topology, and the engine on its stores. */
@NullMarked
package dev.trellis.service.topology;

import org.jspecify.annotations.NullMarked;
