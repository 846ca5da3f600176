package dev.trellis.bench;

import dev.trellis.model.ModelFiles;
import dev.trellis.service.ServiceSettings;
import dev.trellis.service.cluster.Topics;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/** Runs the copy or the textbook topology, with the service's own Kafka settings: kind, broker, name, model file, state folder. */
public final class Rivals {
    private Rivals() {}

    public static void main(String[] arguments) {
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.DEFAULT, type -> type.getPackageName().equals("dev.trellis.avro")));
        String id = arguments[2] + "-" + arguments[0];
        String input = new Topics(arguments[2]).of(Channel.OBSERVATIONS);
        Map<String, Object> settings = new ServiceSettings(
                        List.of(),
                        null,
                        List.of(),
                        Format.AVRO,
                        1,
                        null,
                        1,
                        0,
                        Path.of(arguments[4]),
                        id,
                        false,
                        "127.0.0.1:1",
                        null)
                .streamsDefaults(id);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, arguments[1]);
        new KafkaStreams(
                        arguments[0].equals("textbook")
                                ? Textbook.topology(ModelFiles.read(Path.of(arguments[3])), input, id)
                                : copy(input, id + ".beliefs"),
                        new StreamsConfig(settings))
                .start();
    }

    private static Topology copy(String input, String output) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(input, Consumed.with(Serdes.ByteArray(), Serdes.ByteArray()))
                .to(output, Produced.with(Serdes.ByteArray(), Serdes.ByteArray()));
        return builder.build();
    }
}
