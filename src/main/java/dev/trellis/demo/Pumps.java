package dev.trellis.demo;

import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.format.Document;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The fleet's pumps, which report in turns. Most follow the model; three have troubles that an operator should find. */
final class Pumps {
    private static final int COUNT = 120;
    private static final String SILENT_AFTER = "15s";

    private static final int FAILING_PUMP = 21;
    private static final int BROKEN_SENSOR_PUMP = 42;
    private static final int SILENT_PUMP = 77;

    /** In rounds, of which there are five a second. */
    private static final int TROUBLE_BEGINS = 25;

    /** An anomaly is judged against the pump's own past, so the sensor works for a while first. */
    private static final int SENSOR_BREAKS = 100;

    /** The sensor is mended and breaks again, so that a late visitor finds a recent anomaly too. */
    private static final int SENSOR_MENDED = 400;

    private static final int SENSOR_CYCLE = 900;
    private static final double BROKEN_READING = -40;

    private final Model model = watchedForSilence(Examples.model("machines.yaml"));
    private final Simulator simulator = new Simulator(model.hmm(), COUNT, 1);

    private static Model watchedForSilence(Model plain) {
        Document document = plain.document().with("silentAfter", SILENT_AFTER);
        return ModelFiles.parse(new String(document.toYaml(), StandardCharsets.UTF_8));
    }

    Model model() {
        return model;
    }

    /** Passes on the name and reading of the pump whose turn it is, unless that has gone silent. */
    void report(long turn, BiConsumer<String, Event> action) {
        int pump = (int) (turn % COUNT);
        long round = turn / COUNT;
        if (pump != SILENT_PUMP || round < TROUBLE_BEGINS) {
            action.accept(
                    String.format(Locale.ROOT, "pump-%03d", pump),
                    reading(pump, round).withLabel(null));
        }
    }

    private Event reading(int pump, long round) {
        Event event = simulator.next(pump);
        while (pump == FAILING_PUMP && round >= TROUBLE_BEGINS && !"failing".equals(event.label())) {
            event = simulator.next(pump);
        }
        long phase = round % SENSOR_CYCLE;
        return pump == BROKEN_SENSOR_PUMP && phase >= SENSOR_BREAKS && phase < SENSOR_MENDED
                ? withBrokenSensor(event)
                : event;
    }

    private Event withBrokenSensor(Event event) {
        Map<String, @Nullable Object> fields = new HashMap<>();
        model.hmm().fieldNames().forEach(name -> fields.put(name, event.values().get(name)));
        fields.put("temperature", BROKEN_READING);
        return new Event(event.time(), event.id(), event.label(), Values.of(fields));
    }
}
