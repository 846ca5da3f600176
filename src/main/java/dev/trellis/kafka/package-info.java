/** Trellis in your own Kafka Streams topology: a processor for any model, and Serdes for the results. */
@NullMarked
package dev.trellis.kafka;

import org.jspecify.annotations.NullMarked;
