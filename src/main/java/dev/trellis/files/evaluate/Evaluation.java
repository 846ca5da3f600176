package dev.trellis.files.evaluate;

import dev.trellis.engine.event.Result;
import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.EventRow;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Scores frozen models side by side, in one pass over the events. */
public final class Evaluation implements AutoCloseable {
    /** More than any model has states or classes. A column with more values would fill the memory. */
    private static final int MOST_LABELS = 4096;

    private final String source;
    private final List<Scoring> scorings;
    private final Set<String> labels = new HashSet<>();
    private boolean empty = true;

    /** Is told of each event that a model rejects. */
    public interface Rejections {
        void add(String model, long line, Result.Rejection rejection);
    }

    /**
     * Prepares to score models that {@link #requireScorable} accepts.
     *
     * @param source the name of the file or topic
     * @param models by the names to show
     * @param keepReadings whether to keep what the report's charts need
     */
    public Evaluation(String source, Map<String, Model> models, boolean keepReadings, Rejections rejections) {
        this.source = source;
        scorings = models.entrySet().stream()
                .<Scoring>map(named -> named.getValue().definition() instanceof HmmDefinition
                        ? new HmmScoring(named.getKey(), named.getValue(), keepReadings, rejections)
                        : new ClassifierScoring(named.getKey(), named.getValue(), rejections))
                .toList();
    }

    /** Refuses a model that is neither an HMM nor a classifier that has learned something. */
    public static void requireScorable(String name, Model model) {
        if (model.definition() instanceof ClassifierDefinition classifier) {
            if (classifier.slices().stream().allMatch(page -> page.classes().isEmpty())) {
                throw new UserError(name + ": this classifier has learned nothing, and evaluate does not teach it;"
                        + " `trellis classify MODEL EVENTS -o FILE` writes one that has");
            }
        } else if (!(model.definition() instanceof HmmDefinition)) {
            throw new UserError(name + ": this model is of kind "
                    + model.definition().kind() + ", but evaluate needs kind hmm or classifier");
        }
    }

    /** What the models need between them. A field that any reads as a number is read so, since a number can name a symbol. */
    public static EventFile.Needs needs(Collection<Model> models) {
        List<EventFile.Needs> each = models.stream()
                .map(model -> EventFile.Needs.of(model.definition()))
                .toList();
        Map<String, Field> fields = new LinkedHashMap<>();
        models.stream()
                .flatMap(model -> model.definition().fields().stream())
                .forEach(field -> fields.merge(field.name(), field, (one, other) -> other.numeric() ? other : one));
        return new EventFile.Needs(
                List.copyOf(fields.values()),
                each.stream().anyMatch(EventFile.Needs::everyField),
                each.stream().anyMatch(EventFile.Needs::sequences),
                each.stream().anyMatch(EventFile.Needs::inOrder),
                each.stream().anyMatch(EventFile.Needs::times));
    }

    /** Takes the next event, with its record's timestamp or {@link Event#NO_TIME}. */
    public void observe(EventRow row, long timestamp) {
        Event event = row.event();
        String label = event.label();
        if (label != null && labels.add(label) && labels.size() > MOST_LABELS) {
            throw new UserError(source + ": there are more than " + MOST_LABELS + " different labels, such as "
                    + Text.quote(label) + ", so they cannot be states or classes");
        }
        empty = false;
        // With an id, a classifier would keep the event for a late label.
        EventRow bare = new EventRow(row.line(), row.key(), new Event(event.time(), null, null, event.values()));
        scorings.forEach(scoring -> scoring.observe(bare, label, timestamp));
    }

    /** Ends a key's sequence. */
    public void end(String key) {
        scorings.forEach(scoring -> scoring.end(key));
    }

    public boolean isEmpty() {
        return empty;
    }

    /** Ends every sequence, and gives the results. */
    public Comparison finish() {
        return new Comparison(source, scorings.stream().map(Scoring::finish).toList());
    }

    @Override
    public void close() {
        scorings.forEach(Scoring::close);
    }
}
