package dev.trellis.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import dev.trellis.service.client.TopicReader;
import dev.trellis.service.wire.InputRecord;
import dev.trellis.service.wire.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code trellis tail}. */
@Command(
        description = "Prints a topic's committed records as JSON lines.",
        footer = "%nExample:%n  trellis tail decoded --from-beginning --exit")
final class TailCommand implements Action {
    @Parameters(
            paramLabel = "TOPIC",
            description =
                    "beliefs, changes, decoded, alerts, states, classifications, inferences, rejected, or any topic's full name.")
    String topic;

    @Option(names = "--from-beginning", description = "Start at the oldest record, not at the end.")
    boolean fromBeginning;

    @Option(names = "--exit", description = "Stop at the present end.")
    boolean exit;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) {
        return kafka.with(terminal, cluster -> {
            try (TopicReader reader = new TopicReader(cluster, cluster.topics().resolve(topic))) {
                print(fromBeginning ? reader : reader.fromLast(0), Json.generator(terminal.out()));
                return 0;
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private void print(TopicReader reader, JsonGenerator out) throws IOException {
        ObjectWriter writer = Json.mapper().writer().without(SerializationFeature.FLUSH_AFTER_WRITE_VALUE);
        Consumer<ConsumerRecord<byte[], byte[]>> line = record -> {
            try {
                writer.writeValue(out, shown(reader, record));
                out.writeRaw('\n');
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        if (exit) {
            reader.readToEnd(line);
        }
        while (!exit) {
            reader.poll(line);
            out.flush();
        }
        out.flush();
    }

    /** A tombstone has no value, so its line gives the Kafka key that it deletes. */
    private static JsonNode shown(TopicReader reader, ConsumerRecord<byte[], byte[]> record) {
        return record.value() == null
                ? Json.mapper()
                        .createObjectNode()
                        .put("tombstone", InputRecord.of(record).readableKey())
                : reader.json(record);
    }
}
