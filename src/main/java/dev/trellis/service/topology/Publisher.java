package dev.trellis.service.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.event.BadEvent;
import dev.trellis.service.metrics.Meters;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.ResultWriter;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Sends one processor's results, rerouted records and shards of learned counts to their topics. */
final class Publisher implements ResultSink {
    private final ProcessorContext<byte[], byte[]> context;
    private final String name;
    private final Meters meters;
    private final ResultWriter writer;
    private final Function<String, ModelMonitor> monitors;
    private final Map<Channel, String> sinks = new EnumMap<>(Channel.class);
    private @Nullable Origin current;

    Publisher(
            ProcessorContext<byte[], byte[]> context,
            String name,
            TopologyContext shared,
            Function<String, ModelMonitor> monitors) {
        this.context = context;
        this.name = name;
        this.monitors = monitors;
        meters = shared.meters();
        writer = new ResultWriter(shared.format(), shared.framing());
        Channel.OUTPUTS.forEach(channel -> sinks.put(channel, name + "-" + channel.word()));
    }

    /** Notes which record is being handled. */
    void begin(Origin origin) {
        current = origin;
    }

    @Override
    public void publish(Result result) {
        byte[] value = writer.write(result);
        Result.Rejection tooLarge = current == null ? null : ResultWriter.rejectionIfTooLarge(result, value, current);
        if (tooLarge != null) {
            publish(tooLarge);
            return;
        }
        Channel channel = Channel.of(result);
        String key = result.key();
        forward(
                key == null ? null : key.getBytes(UTF_8),
                value.length == 0 ? null : value,
                requireNonNull(sinks.get(channel)));
        if (result instanceof Result.Finding finding) {
            meters.of(finding.subject().model()).published(channel, finding);
        } else if (result instanceof Result.Rejection rejection) {
            meters.rejected(rejection.model(), rejection.reason());
        }
    }

    void reject(InputRecord record, @Nullable String model, BadEvent bad) {
        publish(new Result.Rejection(record.readableKey(), model, bad.reason(), bad.getMessage(), record.origin()));
    }

    void reroute(byte @Nullable [] home, byte[] value) {
        forward(home, value, name + "-" + Topologies.REROUTED);
    }

    void shard(byte[] key, byte @Nullable [] shard) {
        forward(key, shard, name + "-" + Topologies.TALLIES);
    }

    /** Stamped with the present, because an input's old timestamp would make its result expire early. */
    private void forward(byte @Nullable [] key, byte @Nullable [] value, String sink) {
        context.forward(new Record<>(key, value, context.currentSystemTimeMs()), sink);
    }

    @Override
    public ModelMonitor monitor(String model) {
        return monitors.apply(model);
    }
}
