package dev.trellis.service.topology;

import dev.trellis.engine.learn.PublishedShards;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.metrics.Meters;
import dev.trellis.service.models.Models;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.SchemaRegistry;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What the topology's processors share.
 *
 * @param drainedUntil a moment before which all input has been handled
 * @param cacheBytes the heap that each partition may use for state objects
 */
public record TopologyContext(
        Topics topics,
        int partitions,
        Models models,
        @Nullable String defaultModel,
        Function<String, PublishedShards> publishedShards,
        LongSupplier drainedUntil,
        Format format,
        Framing framing,
        @Nullable SchemaRegistry registry,

        Meters meters,
        OpenPartitions open,
        long cacheBytes) {}
