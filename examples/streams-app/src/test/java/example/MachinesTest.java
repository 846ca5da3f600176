package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.trellis.avro.Belief;
import dev.trellis.avro.Run;
import dev.trellis.kafka.ResultSerdes;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.TopologyTestDriver;
import org.junit.jupiter.api.Test;

class MachinesTest {
    static final Model MODEL = ModelFiles.read(Path.of("../machines.yaml"));

    @Test
    void aMachineIsFollowedUntilItFallsQuiet() {
        try (var driver = new TopologyTestDriver(Machines.topology(MODEL, Duration.ofMinutes(10)))) {
            var readings = driver.createInputTopic("readings", new StringSerializer(), new StringSerializer());
            readings.pipeInput("pump-7", "41,0.7");
            readings.pipeInput("pump-7", "59,2.4");
            readings.pipeInput(null, "59,2.4");
            driver.advanceWallClockTime(Duration.ofMinutes(11));

            ResultSerdes serdes = ResultSerdes.avro();
            List<Belief> beliefs = read(driver, "machine-beliefs", serdes.beliefs());
            assertEquals(List.of("idle", "running"), beliefs.stream().map(Belief::getState).toList());
            List<Run> runs = read(driver, "machine-runs", serdes.decoded());
            assertEquals("idle", runs.get(runs.size() - 1).getClosed());
            assertEquals("no_key", read(driver, "machine-rejections", serdes.rejections()).get(0).getReason());
        }
    }

    private static <T> List<T> read(TopologyTestDriver driver, String topic, Serde<T> serde) {
        return driver.createOutputTopic(topic, new StringDeserializer(), serde.deserializer()).readValuesToList();
    }
}
