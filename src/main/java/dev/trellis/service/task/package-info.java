/** Runs the engine on a Kafka Streams task's stores and punctuators, in the service or in a user's topology. */
@NullMarked
package dev.trellis.service.task;

import org.jspecify.annotations.NullMarked;
