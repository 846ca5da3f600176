package dev.trellis.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.classifier.Classifier;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.bayes.ExampleReader;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Small models that many tests use. Each takes further settings as lines of YAML. */
public final class Samples {
    private Samples() {}

    /** Two states that stay with probability 0.9, where s0 gives a and s1 gives b with 0.8. No state gives c. */
    public static Model two(String settings) {
        return two(0.9, settings);
    }

    public static Model two(double stay, String settings) {
        return ModelFiles.parse(
                """
                name: m
                kind: hmm
                states: [s0, s1]
                start: [0.5, 0.5]
                transitions: [[STAY, MOVE], [MOVE, STAY]]
                features: [{type: categorical, fields: [x], symbols: [a, b, c], probabilities: [[0.8, 0.2, 0], [0.2, 0.8, 0]]}]
                """.replace("STAY", Double.toString(stay)).replace("MOVE", Double.toString(1 - stay)) + settings);
    }

    /** A classifier called c, of a colour, a size and a text. */
    public static Model classifier(String settings) {
        return ModelFiles.parse("""
                name: c
                kind: classifier
                features: [{type: categorical, fields: [colour]}, {type: gaussian, fields: [size]}, {type: text, fields: [note]}]
                """ + settings);
    }

    /** JSON written with single quotes. */
    public static byte[] json(String text) {
        return text.replace('\'', '"').getBytes(UTF_8);
    }

    /** A classifier's learned numbers, table by table. */
    public static double[] counts(Model model) {
        return ((ClassifierDefinition) model.definition())
                .slices().stream()
                        .flatMap(slice -> Stream.of(slice.numbers()))
                        .flatMap(Stream::of)
                        .flatMapToDouble(Arrays::stream)
                        .toArray();
    }

    /** A classifier's model once it has learned some events in one go. */
    public static Model batchFit(Model model, List<Event> events) {
        ClassifierDefinition definition = (ClassifierDefinition) model.definition();
        Classifier classifier = definition.classifier();
        ExampleReader reader = new ExampleReader(definition.design());
        events.forEach(event -> classifier.learn(reader.read(event.values()), event.label()));
        return Model.of(model.name(), definition.knowing(classifier.knowledge(), null));
    }

    /** A labelled event for {@link #classifier}. */
    public static Event labelled(RandomGenerator random) {
        int label = random.nextInt(3);
        return new Event(
                Event.NO_TIME,
                null,
                "class" + label,
                Values.of(new TreeMap<>(Map.of(
                        "colour",
                        "c" + random.nextInt(3 + label),
                        "size",
                        label + random.nextGaussian(),
                        "note",
                        "w" + random.nextInt(500) + " w" + random.nextInt(20 + label)))));
    }
}
