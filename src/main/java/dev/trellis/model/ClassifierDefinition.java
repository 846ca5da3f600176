package dev.trellis.model;

import dev.trellis.classifier.Classifier;
import dev.trellis.classifier.Design;
import dev.trellis.event.UserError;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Limits;
import dev.trellis.internal.bayes.ClassifierStatistics;
import dev.trellis.internal.bayes.LearnedCounts;
import dev.trellis.internal.bayes.StatisticsPage;
import dev.trellis.internal.bayes.Workload;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A model of the kind classifier.
 *
 * @param labelWindow how long an event is kept for its label, or null if none is kept
 * @param unlabelled the class to learn when the window passes with no label, if any
 */
public record ClassifierDefinition(
        Design design,
        @Nullable Duration labelWindow,
        @Nullable String unlabelled,
        @Internal @Nullable LearnedCounts learned)
        implements Definition, Definition.Learns {
    public static final String KIND = "classifier";

    static ClassifierDefinition read(Node root) {
        root.only(
                "name",
                "kind",
                "method",
                "parent",
                "parents",
                "smoothing",
                "features",
                "costs",
                "explain",
                "halfLife",
                "maxSymbols",
                "labelWindow",
                "unlabelled",
                "learned");
        Design design = DesignFormat.read(root);
        Duration window = root.find("labelWindow").map(Node::period).orElse(null);
        String unlabelled = root.find("unlabelled").map(Node::name).orElse(null);
        if (unlabelled != null && (window == null || unlabelled.length() > Limits.CLASS_LENGTH)) {
            throw root.get("unlabelled")
                    .fault(
                            window == null
                                    ? "needs a labelWindow, after which it is learned"
                                    : "a class's name has at most " + Limits.CLASS_LENGTH + " characters");
        }
        return new ClassifierDefinition(
                design,
                window,
                unlabelled,
                root.find("learned")
                        .map(node -> LearnedCounts.read(node, design))
                        .orElse(null));
    }

    /** A classifier that knows what the file holds. */
    public Classifier classifier() {
        Classifier classifier = new Classifier(design);
        slices().forEach(slice -> classifier.knowledge().add(slice, 1));
        return classifier;
    }

    /** What the file holds. */
    @Internal
    public List<StatisticsPage> slices() {
        return learned == null ? List.of() : learned.slices();
    }

    /** With these counts in place of the file's. The lineage, if any, is the one whose counts they include. */
    @Internal
    public ClassifierDefinition knowing(ClassifierStatistics knowledge, @Nullable String lineage) {
        return new ClassifierDefinition(design, labelWindow, unlabelled, LearnedCounts.of(knowledge.export(), lineage));
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    @Internal
    public List<Field> fields() {
        return design.fields();
    }

    @Override
    public double rowWork() {
        return Workload.ofUsualRow(design);
    }

    /** Each row has a result of its own, which may list a thousand classes. */
    @Override
    public int rowLimit() {
        return Limits.BATCH_ROWS / 10;
    }

    @Override
    @Internal
    public Document document() {
        return DesignFormat.write(design)
                .with("labelWindow", Durations.format(labelWindow))
                .with("unlabelled", unlabelled)
                .with("learned", learned == null ? null : learned.document());
    }

    @Override
    public String summary() {
        return Text.fold(design.method().name()) + " Bayes on " + Text.list(Field.names(fields())) + "; "
                + (learned == null ? "nothing learned yet" : "it has learned " + Text.list(learned.classes()));
    }

    @Override
    public Learns learns() {
        return this;
    }

    /** A file's counts that are the base's own, or an export of this very lineage, are in the service's already. */
    @Override
    public boolean continues(Definition base, String lineage) {
        if (!(base instanceof ClassifierDefinition other)
                || !other.design.inputs().equals(design.inputs())) {
            return false;
        }
        boolean continues = learned == null
                || learned.isExportOf(lineage)
                || (other.learned != null && other.learned.hash().equals(learned.hash()));
        if (continues && design.countsPairs() != other.design.countsPairs()) {
            throw new UserError(
                    "only the semi-naive methods count pairs of fields, so what the model has learned cannot pass between naive and"
                            + " one of them. Give the new model another name, or delete the old one first");
        }
        return continues;
    }
}
