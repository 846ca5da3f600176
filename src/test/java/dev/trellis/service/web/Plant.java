package dev.trellis.service.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.support.Rig;
import dev.trellis.support.Samples;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The models and the traffic that the dashboard's tests look at. */
final class Plant {
    static final String HOSTILE = "<img src=x id=injected>";
    static final String LONG_STATE = "waiting-for-the-upstream-conveyor-at-station-";

    /** How many events of busy keys follow all the others. */
    static final int BUSY = 8000;

    /** Noon on 15 March 2020 in UTC. */
    private static final long MARCH = 1_584_273_600_000L;

    private final Rig rig;
    private final KafkaProducer<byte[], byte[]> producer;

    private Plant(Rig rig, KafkaProducer<byte[], byte[]> producer) {
        this.rig = rig;
        this.producer = producer;
    }

    static void publishAndSend(Rig rig) {
        Stream.of(
                        rig.file(gauges("line", "silentAfter: 1h")),
                        rig.file(gauges("quiet", "silentAfter: 1s")),
                        rig.file(wide()),
                        rig.file(Samples.classifier("")),
                        rig.file(network()),
                        "examples/nile.yaml",
                        "examples/floor.yaml")
                .forEach(file -> rig.run("model", "put", file).lines());
        rig.run("send", "nile", "examples/nile.csv").lines();
        try (KafkaProducer<byte[], byte[]> producer = rig.cluster.producer()) {
            Plant plant = new Plant(rig, producer);
            plant.sendLine();
            plant.sendOthers();
            // These bury everything else, in every partition.
            IntStream.range(0, BUSY)
                    .forEach(i ->
                            plant.send("busy-" + i % 8, "{'model': 'line', 'values': {'heat': %d}}", 19 + i / 8 % 3));
        }
    }

    private static Model gauges(String name, String settings) {
        return ModelFiles.parse("""
                name: %s
                kind: hmm
                states: [fine, failing, "%s"]
                start: [0.5, 0.5, 0]
                transitions: [[0.9, 0.1, 0], [0.1, 0.9, 0], [0.5, 0.5, 0]]
                features: [{type: gaussian, fields: [heat], means: [[20], [80], [50]], variances: [[4], [4], [4]]}]
                %s
                """.formatted(name, HOSTILE, settings));
    }

    private static Model wide() {
        return ModelFiles.parse("""
                name: wide
                kind: hmm
                states: %s
                start: %s
                transitions: %s
                features: [{type: gaussian, fields: [x], means: %s, variances: %s}]
                """.formatted(
                IntStream.range(0, 64).mapToObj(state -> LONG_STATE + state).toList(),
                Collections.nCopies(64, 1.0 / 64),
                Collections.nCopies(64, Collections.nCopies(64, 1.0 / 64)),
                IntStream.range(0, 64).mapToObj(List::of).toList(),
                Collections.nCopies(64, List.of(0.01))));
    }

    private static Model network() {
        return ModelFiles.parse("""
                name: weather
                kind: network
                variables: {sky-above-the-northern-yard: [clear, hazy, cloudy, overcast, thunderstorm-with-hail], grass: [wet, dry], wind: [calm, strong]}
                factors:
                  - {scope: [sky-above-the-northern-yard], table: [0.4, 0.2, 0.2, 0.15, 0.05]}
                  - {scope: [sky-above-the-northern-yard, grass], table: [[0.1, 0.9], [0.1, 0.9], [0.3, 0.7], [0.9, 0.1], [0.9, 0.1]]}
                  - {scope: [wind], table: [0.7, 0.3]}
                mostProbable: true
                """);
    }

    private void sendLine() {
        IntStream.range(0, 15).forEach(pump -> send("pump-" + pump, "{'model': 'line', 'values': {'heat': 80}}"));
        IntStream.range(0, 30)
                .forEach(i -> send(
                        "hall A/pump 1",
                        "{'model': 'line', 'time': %d, 'values': {'heat': %s}}",
                        MARCH + i * 60_000L,
                        i < 20 ? "80.5" : "20.5"));
        IntStream.range(0, 200)
                .forEach(i -> send("broken", "{'model': 'line', 'values': {'heat': %d}}", i == 195 ? -40 : 19 + i % 3));
        send("batch", "{'model': 'line', 'columns': {'heat': [20, 21, 80, 81, 79, 20, 19, 22]}}");
        send(HOSTILE, "{'model': 'line', 'values': {'heat': 20}}");
    }

    private void sendOthers() {
        send("gone", "{'model': 'quiet', 'values': {'heat': 20}}");
        IntStream.range(0, 40)
                .forEach(i -> send(
                        "belt",
                        "{'model': 'wide', 'time': %d, 'values': {'x': %d}}",
                        MARCH + i * 1000L,
                        i / 5 * 8 + 7));
        IntStream.range(0, 39)
                .forEach(i -> send(
                        "shop",
                        "{'model': 'c', 'id': 'e%d', 'label': '%s', 'values': {'colour': 'c%d'}}",
                        i,
                        i == 38 ? "rare" : "class-" + i % 19,
                        i % 19));
        send("yard-1", "{'model': 'weather', 'id': 'monday', 'values': {'grass': 'dry'}}");
        send("yard-1", "{'model': 'weather', 'id': 'tuesday', 'values': {'grass': 'wet', 'wind': 'gale'}}");
        send("camera", "{'model': 'floor', 'values': {'width': 2, 'height': 1, 'pixels': '10'}}");
    }

    /** 3,000 records for a misspelt model, and a batch with two bad rows. */
    static void sendMistakes(Rig rig) {
        try (KafkaProducer<byte[], byte[]> producer = rig.cluster.producer()) {
            Plant plant = new Plant(rig, producer);
            IntStream.range(0, 3000).forEach(i -> plant.send("k" + i, "{'model': 'lnie', 'values': {'heat': %d}}", i));
            plant.send("rows", "{'model': 'quiet', 'columns': {'heat': [20, 'hot', 'warm']}}");
        }
    }

    @SuppressWarnings({"FutureReturnValueIgnored", "AnnotateFormatMethod"}) // Closing the producer waits for them all.
    private void send(String key, String json, Object... values) {
        producer.send(new ProducerRecord<>(
                rig.name + ".observations", key.getBytes(UTF_8), Samples.json(json.formatted(values))));
    }
}
