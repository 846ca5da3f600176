package dev.trellis.internal.train;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Values;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns events that a program holds as maps into training data. */
public final class MapEvents {
    private MapEvents() {}

    /** A field is taken for numbers or for text by its values, as a file's column is. */
    public static TrainingData gather(
            List<? extends List<? extends Map<String, ? extends @Nullable Object>>> sequences,
            @Nullable String labelField) {
        List<Map<String, ? extends @Nullable Object>> events = new ArrayList<>();
        sequences.forEach(events::addAll);
        TrainingData data = new TrainingData(
                events.stream()
                        .flatMap(event -> event.keySet().stream())
                        .distinct()
                        .filter(name -> !name.equals(labelField) && !name.equals("time"))
                        .sorted()
                        .map(name -> FieldGuess.byLook(
                                name,
                                events.stream()
                                        .flatMap(event -> Stream.ofNullable(event.get(name)))
                                        .map(Text::of)
                                        .filter(cell -> !cell.isBlank()),
                                cell -> !Double.isNaN(Text.number(cell))))
                        .toList(),
                null);
        for (int sequence = 0; sequence < sequences.size(); sequence++) {
            int index = 0;
            for (Map<String, ? extends @Nullable Object> event : sequences.get(sequence)) {
                try {
                    data.add(
                            Integer.toString(sequence),
                            new Event(
                                    Event.timeOf(event),
                                    null,
                                    labelField == null ? null : Text.name("the label", event.get(labelField)),
                                    Values.of(event)));
                    index++;
                } catch (BadEvent bad) {
                    throw new BadEvent(
                            bad.reason(), "event " + index + " of sequence " + sequence + ": " + bad.getMessage());
                }
            }
        }
        return data;
    }
}
