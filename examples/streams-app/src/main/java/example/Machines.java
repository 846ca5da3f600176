package example;

import dev.trellis.kafka.ModelProcessor;
import dev.trellis.kafka.ResultSerdes;
import dev.trellis.kafka.ResultStreams;
import dev.trellis.model.Model;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;

/** Follows the state of each machine on the topic "readings", whose values are "temperature,vibration". */
public final class Machines {
    private Machines() {}

    record Reading(double temperature, double vibration) {
        static Reading parse(String text) {
            String[] parts = text.split(",", -1);
            return new Reading(Double.parseDouble(parts[0]), Double.parseDouble(parts[1]));
        }

        Map<String, Double> fields() {
            return Map.of("temperature", temperature, "vibration", vibration);
        }
    }

    public static Topology topology(Model model, Duration idleTimeout) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, Reading> readings = builder.stream("readings", Consumed.with(Serdes.String(), Serdes.String()))
                .mapValues(Reading::parse);

        ResultStreams results = ResultStreams.of(
                readings.process(ModelProcessor.of(model, Reading::fields).withIdleTimeout(idleTimeout)));

        ResultSerdes serdes = ResultSerdes.avro();
        results.beliefs().to("machine-beliefs", Produced.with(Serdes.String(), serdes.beliefs()));
        results.decoded().to("machine-runs", Produced.with(Serdes.String(), serdes.decoded()));
        results.rejections().to("machine-rejections", Produced.with(Serdes.String(), serdes.rejections()));
        return builder.build();
    }
}
