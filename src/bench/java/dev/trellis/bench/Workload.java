package dev.trellis.bench;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.demo.RateLimiter;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.graph.FactorGraph;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.field.Field;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.model.NetworkDefinition;
import dev.trellis.service.client.Sender;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.wire.Format;
import dev.trellis.support.RandomModels;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A model and its synthetic events, from a shape such as {@code categorical:16:1000}: type, states and keys. A fourth
 * part is json, source or a batch's size. The shapes {@code classifier} and the path of a network's file stand alone.
 */
record Workload(String shape, Model model, int keys, String variant, IntFunction<Event> events) {
    private static final int QUERIED = 3;

    static Workload of(String shape) {
        if (shape.equals("classifier")) {
            Hmm source = Hmm.of(
                    List.of("c0", "c1"),
                    new double[] {0.5, 0.5},
                    new double[][] {{0.5, 0.5}, {0.5, 0.5}},
                    List.of(RandomModels.feature("gaussian", 2, RandomModels.names("x", 8), new SplittableRandom(1))));
            Design design = Design.naive(new Input(Input.Type.GAUSSIAN, Field.names(source.fields())));
            return new Workload(
                    shape,
                    Model.of("bench", new ClassifierDefinition(design, null, null, null)),
                    1000,
                    "",
                    new Simulator(source, 1000, 1)::next);
        }
        if (!shape.contains(":")) {
            return network(
                    shape, (NetworkDefinition) ModelFiles.read(Path.of(shape)).definition());
        }
        String[] parts = (shape + ":").split(":", -1);
        Hmm hmm = RandomModels.standard(parts[0], Integer.parseInt(parts[1]));
        Simulator simulator = new Simulator(hmm, Integer.parseInt(parts[2]), 1);
        return new Workload(
                shape,
                RandomModels.model("bench", hmm),
                Integer.parseInt(parts[2]),
                parts[3],
                key -> simulator.next(key).withLabel(null));
    }

    private static Workload network(String shape, NetworkDefinition network) {
        List<FactorGraph.Variable> variables = network.graph().variables();
        List<Event> events = Stream.of(GraphBenchmark.evidence(network))
                .map(evidence -> {
                    Map<String, Object> values = new LinkedHashMap<>();
                    values.put(variables.get(0).name(), null);
                    IntStream.range(0, evidence.length)
                            .filter(i -> evidence[i] >= 0)
                            .forEach(i -> values.put(
                                    variables.get(i).name(),
                                    variables.get(i).states().get(evidence[i])));
                    return new Event(Event.NO_TIME, null, null, Values.of(values));
                })
                .toList();
        List<String> query = IntStream.range(0, QUERIED)
                .mapToObj(i -> variables.get(i * variables.size() / QUERIED).name())
                .toList();
        return new Workload(
                shape,
                Model.of("bench", network.asking(query, false)),
                1000,
                "",
                key -> events.get(key % events.size()));
    }

    int batch() {
        return variant.matches("\\d+") ? Integer.parseInt(variant) : 1;
    }

    /** The textbook topology reads single Avro events with one symbol. */
    boolean suitsTextbook() {
        return variant.isEmpty() && (shape.startsWith("categorical") || shape.startsWith("banded"));
    }

    /** Publishes events at a rate, or as fast as it can for 0, the keys taking turns. */
    void send(Cluster cluster, long count, double rate) {
        RateLimiter pace = new RateLimiter(rate, () -> {});
        try (Sender sender =
                new Sender(cluster, "bench", variant.isEmpty() || batch() > 1 ? Format.AVRO : Format.JSON, batch())) {
            for (long sent = 0; sent < count; sent++) {
                pace.await();
                sender.send("k" + sent % keys, events.apply((int) (sent % keys)));
            }
            sender.flush();
        }
    }
}
