package dev.trellis.service.topology;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.engine.event.Origin;
import dev.trellis.engine.handler.ModelMonitor;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.model.HmmDefinition;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.Source;
import dev.trellis.service.wire.SourceReader;
import java.util.List;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Maps the records of one of the user's topics to events, and sends each to its key's partition. */
final class SourceProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    private static final byte[] END = "{\"end\":true}".getBytes(UTF_8);

    private final TopologyContext shared;
    private final String name;
    private final List<SourceReader> readers;
    private @Nullable ProcessorContext<byte[], byte[]> context;
    private @Nullable Publisher publisher;

    SourceProcessor(TopologyContext shared, String name, List<Source> sources) {
        this.shared = shared;
        this.name = name;
        readers = sources.stream()
                .map(source -> new SourceReader(source, shared.registry()))
                .toList();
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> given) {
        context = given;
        publisher = new Publisher(given, name, shared, model -> ModelMonitor.NONE);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        InputRecord input =
                InputRecord.of(record, requireNonNull(context).recordMetadata().orElseThrow());
        Publisher out = requireNonNull(publisher);
        BadEvent unreadable = null;
        boolean matched = false;
        for (SourceReader reader : readers) {
            try {
                SourceReader.Match match = reader.match(input);
                if (match != null) {
                    matched = true;
                    reader.source().models().forEach(model -> send(reader, match, input, model, out));
                }
                String ended = reader.ended(input);
                if (ended != null) {
                    matched = true;
                    reader.source().models().forEach(model -> end(ended, input, model, out));
                }
            } catch (BadEvent bad) {
                unreadable = bad;
            }
        }
        if (unreadable != null) {
            out.reject(input, null, unreadable);
        } else if (!matched) {
            shared.meters().filtered(input.origin().topic());
        }
    }

    /** A tombstone travels as the observation that ends a sequence. Other kinds of model have none to end. */
    private void end(String key, InputRecord input, String model, Publisher out) {
        Origin from = input.origin();
        if (shared.models()
                        .require(model, input.partition(), from.offset())
                        .model()
                        .definition()
                instanceof HmmDefinition) {
            InputRecord end = new InputRecord(
                    key.getBytes(UTF_8),
                    new Origin(from.topic(), from.partition(), from.offset(), from.timestamp(), -1, END),
                    header -> null);
            out.reroute(end.key(), new ReroutedRecord(model, end, null).toBytes(List.of()));
        }
    }

    private void send(SourceReader reader, SourceReader.Match match, InputRecord input, String model, Publisher out) {
        byte[] key = match.key() == null ? null : match.key().getBytes(UTF_8);
        InputRecord keyed = new InputRecord(key, input.origin(), input.headers());
        try {
            DeployedModel deployed = shared.models()
                    .require(model, input.partition(), input.origin().offset());
            Event event = reader.event(match, deployed.model().definition().fields());
            out.reroute(
                    key,
                    new ReroutedRecord(model, keyed, event)
                            .toBytes(event.values().columns().names()));
        } catch (BadEvent bad) {
            out.reject(keyed, model, bad);
        }
    }
}
