/** The Kafka driver: topics, the topology and its stores, the model log, shared tallies, metrics and clients. */
@NullMarked
package dev.trellis.streams;

import org.jspecify.annotations.NullMarked;
