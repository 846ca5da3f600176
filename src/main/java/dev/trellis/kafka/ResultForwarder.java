package dev.trellis.kafka;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.event.Result;
import dev.trellis.engine.handler.ResultSink;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Framing;
import dev.trellis.service.wire.KnownSchemas;
import dev.trellis.service.wire.ResultWriter;
import dev.trellis.service.wire.ValueReader;
import org.apache.avro.specific.SpecificRecord;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/**
 * Forwards the engine's results as objects of the generated classes. They are read from the bytes that the service would
 * publish, so both have the same content and the same limits.
 */
final class ResultForwarder implements ResultSink {
    private final ProcessorContext<String, SpecificRecord> context;
    private final ResultWriter writer = new ResultWriter(Format.AVRO, Framing.SINGLE_OBJECT);
    private final ValueReader reader = ValueReader.forLibrary(null, KnownSchemas.OWN);
    private Origin current = Origins.UNKNOWN;

    ResultForwarder(ProcessorContext<String, SpecificRecord> context) {
        this.context = context;
    }

    /** Notes which record is being handled, or that none is. */
    void handling(@Nullable Origin origin) {
        current = origin == null ? Origins.UNKNOWN : origin;
    }

    @Override
    public void publish(Result result) {
        byte[] bytes = writer.write(result);
        Result.Rejection tooLarge = ResultWriter.rejectionIfTooLarge(result, bytes, current);
        if (tooLarge != null) {
            publish(tooLarge);
        } else {
            context.forward(new Record<>(result.key(), reader.result(Channel.of(result), bytes, null), timestamp()));
        }
    }

    /** A deadline's results get the stream time, because the wall clock would close downstream windows early. */
    private long timestamp() {
        long timestamp = current.timestamp() >= 0 ? current.timestamp() : context.currentStreamTimeMs();
        return timestamp >= 0 ? timestamp : context.currentSystemTimeMs();
    }
}
