package dev.trellis.model;

import dev.trellis.event.Event;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.Internal;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.Expectations;
import dev.trellis.internal.text.Text;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A model of the kind hmm. */
public record HmmDefinition(Hmm hmm, HmmSettings settings) implements Definition {
    public static final String KIND = "hmm";

    /** A partition's statistics travel in one record. */
    private static final int MOST_LEARNED = 125_000;

    /** The events that wait to be learned are part of their key's record. */
    private static final int MOST_LEARNED_FIELDS = 256;

    /** The steps for one field and state of telling a wild reading, which takes logarithms. */
    private static final long GUARD_WORK = 30;

    static HmmDefinition read(Node root) {
        root.only(Stream.of(List.of("name", "kind"), Hmm.KEYS, HmmSettings.KEYS)
                .flatMap(List::stream)
                .toArray(String[]::new));
        Hmm hmm = Hmm.read(root);
        HmmSettings settings = HmmSettings.read(root);
        if (settings.learn() != null && !hmm.dynamics().isFixed()) {
            throw root.get("learn")
                    .fault(
                            "online learning keeps one matrix of moves between neighbouring events, so it does not work with step, rates or transitionsBy. Remove those, or remove learn and run `trellis train` from time to time");
        }
        long numbers = settings.learn() == null
                ? 0
                : (long) hmm.size() * Expectations.empty(hmm).tables().size();
        if (numbers > MOST_LEARNED || (numbers > 0 && hmm.rowWidth() > MOST_LEARNED_FIELDS)) {
            throw root.get("learn")
                    .fault("this model's statistics are " + numbers + " numbers, of "
                            + hmm.fields().size() + " fields; online learning takes up to " + MOST_LEARNED + ", of "
                            + MOST_LEARNED_FIELDS + ". Use `trellis train`");
        }
        return new HmmDefinition(hmm, settings);
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    @Internal
    public List<Field> fields() {
        return hmm.fields();
    }

    @Override
    public double rowWork() {
        return hmm.dynamics().gapWork()
                + hmm.layout().work()
                + (double) hmm.size()
                        * (hmm.size()
                                + hmm.features().stream()
                                        .map(Feature::density)
                                        .filter(density ->
                                                density.fields().get(0).kind() != Field.Kind.SYMBOL)
                                        .mapToLong(density -> density.freeParameters()
                                                + (hmm.outliers() > 0 ? GUARD_WORK : 0)
                                                        * density.fields().size())
                                        .sum())
                        * (settings.learn() == null ? 1 : 4);
    }

    @Override
    public double work(List<Event> rows) {
        return Definition.super.work(rows) + hmm.workOfMissing(rows);
    }

    @Override
    @Internal
    public Document document() {
        return hmm.document().withAll(settings.document());
    }

    /** A hash of all that learning depends on. */
    private String parameters() {
        return hmm.document().without("outlook").hash();
    }

    @Override
    public String summary() {
        return hmm.size() + " states (" + Text.list(hmm.states()) + "), reading " + Text.list(Field.names(fields()));
    }

    /** New parameters are meant to be used, so only a version with the same ones carries on learning. */
    @Override
    public @Nullable Learns learns() {
        return settings.learn() == null
                ? null
                : (base, lineage) -> base instanceof HmmDefinition other
                        && other.parameters().equals(parameters());
    }
}
