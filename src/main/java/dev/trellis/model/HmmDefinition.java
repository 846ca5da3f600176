package dev.trellis.model;

import dev.trellis.event.Event;
import dev.trellis.feature.Categorical;
import dev.trellis.feature.Feature;
import dev.trellis.hmm.Expectations;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A model of the kind hmm. */
public record HmmDefinition(Hmm hmm, HmmSettings settings) implements Definition {
    public static final String KIND = "hmm";

    /** A partition's statistics travel in one record. */
    private static final int MOST_LEARNED = 125_000;

    /** The events that wait to be learned are part of their key's record. */
    private static final int MOST_LEARNED_FIELDS = 256;

    static HmmDefinition read(Node root) {
        root.only(
                "name",
                "kind",
                "states",
                "start",
                "transitions",
                "features",
                "publish",
                "top",
                "confidence",
                "maxLag",
                "grace",
                "idleTimeout",
                "maxFuture",
                "forecast",
                "learn");
        List<String> states = root.get("states").names(Limits.STATES);
        int size = states.size();
        Hmm hmm = new Hmm(
                states,
                root.get("start").distribution(size, "state"),
                root.get("transitions").rows(size, "state", row -> row.distribution(size, "state")),
                FeatureFormat.readAll(root.get("features"), size));
        HmmSettings settings = HmmSettings.read(root);
        long numbers = settings.learn() == null
                ? 0
                : (long) size * Expectations.empty(hmm).tables().size();
        if (numbers > MOST_LEARNED || (numbers > 0 && hmm.fields().size() > MOST_LEARNED_FIELDS)) {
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
    public List<Field> fields() {
        return hmm.fields();
    }

    @Override
    public double rowWork() {
        return (double) hmm.size()
                * (hmm.size()
                        + hmm.features().stream()
                                .filter(feature -> !(feature instanceof Categorical))
                                .mapToLong(Feature::parameters)
                                .sum())
                * (settings.learn() == null ? 1 : 4);
    }

    @Override
    public double work(List<Event> rows) {
        return Definition.super.work(rows) + hmm.workOfMissing(rows);
    }

    @Override
    public Document document() {
        return parameters().withAll(settings.document());
    }

    private Document parameters() {
        return new Document()
                .with("states", hmm.states())
                .with("start", hmm.start())
                .with("transitions", hmm.transitions())
                .with(
                        "features",
                        hmm.features().stream().map(FeatureFormat::write).toList());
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
                        && other.parameters().hash().equals(parameters().hash());
    }
}
