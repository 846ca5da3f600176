/** Bytes to events and results to bytes: JSON, Avro, the schema registry, and the mapping of users' own records. */
@NullMarked
package dev.trellis.wire;

import org.jspecify.annotations.NullMarked;
