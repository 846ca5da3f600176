/** How to reach Kafka, and the topics of a service. */
@NullMarked
package dev.trellis.service.cluster;

import org.jspecify.annotations.NullMarked;
