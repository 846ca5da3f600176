package dev.trellis.internal.input;

import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/**
 * A field that is computed from another, step by step.
 *
 * @param from an earlier input, a field of the event, or {@link #TIME}
 */
public record DerivedInput(String name, String from, List<InputStep> steps, ZoneId zone) {
    public static final String TIME = "$time";

    private static final int MOST_STEPS = 16;

    /** The numbers that a sequence may remember for all its inputs, which are part of its stored state. */
    private static final int MOST_MEMORY = 2048;

    private static final int MOST_INPUTS = 256;

    /** Reads a file's {@code inputs}. */
    public static List<DerivedInput> readAll(Node map) {
        List<DerivedInput> inputs = map.entries().entrySet().stream()
                .map(entry -> read(entry.getKey(), entry.getValue()))
                .toList();
        int memory = inputs.stream().mapToInt(DerivedInput::memory).sum();
        if (inputs.size() > MOST_INPUTS || memory > MOST_MEMORY) {
            throw map.fault(inputs.size() + " inputs would remember " + memory
                    + " numbers for each key; the limits are " + MOST_INPUTS + " and " + MOST_MEMORY);
        }
        return inputs;
    }

    private static DerivedInput read(String name, Node node) {
        node.only("from", "apply", "timeZone");
        if (name.isEmpty() || name.length() > Limits.NAME_LENGTH || name.equals(TIME)) {
            throw node.fault("an input's name needs 1 to " + Limits.NAME_LENGTH + " characters, and is not " + TIME);
        }
        String from = node.get("from").name();
        Node apply = node.get("apply");
        List<InputStep> steps = (apply.isList() ? apply.items() : List.of(apply))
                .stream().map(InputStep::read).toList();
        if (steps.size() > MOST_STEPS) {
            throw apply.fault("has " + steps.size() + " steps; the limit is " + MOST_STEPS);
        }
        if (steps.stream().skip(from.equals(TIME) ? 1 : 0).anyMatch(InputStep::readsClock)) {
            throw apply.fault("hour and weekday must be the first step of an input from " + TIME);
        }
        return new DerivedInput(
                name, from, steps, node.find("timeZone").map(Node::zone).orElse(ZoneOffset.UTC));
    }

    public static Document document(List<DerivedInput> inputs) {
        Document document = new Document();
        inputs.forEach(input -> document.with(input.name, input.document()));
        return document;
    }

    Document document() {
        return new Document()
                .with("from", from)
                .with("apply", steps.stream().map(InputStep::document).toList())
                .unless("Z", "timeZone", zone.getId());
    }

    int memory() {
        return steps.stream().mapToInt(InputStep::memory).sum();
    }

    boolean keepsValues() {
        return steps.stream().allMatch(InputStep::keepsValues);
    }

    boolean readsTime() {
        return from.equals(TIME) || steps.stream().anyMatch(step -> step.kind() == InputStep.Kind.RATE);
    }
}
