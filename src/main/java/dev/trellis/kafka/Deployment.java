package dev.trellis.kafka;

import dev.trellis.classifier.Design;
import dev.trellis.engine.state.DeployedModel;
import dev.trellis.engine.state.ModelDirectory;
import dev.trellis.engine.state.ModelId;
import dev.trellis.internal.format.Document;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;

/**
 * The one model of a processor. Its state is stored under the processor's name, so the next version of the model finds
 * it, even if that has another name.
 */
final class Deployment implements ModelDirectory {
    private final DeployedModel deployed;

    Deployment(String name, Model model) {
        deployed = new DeployedModel(ModelId.first(name), model, lineage(model), model);
    }

    static String stateStore(String name) {
        return "trellis-" + name + "-state";
    }

    static String deadlineStore(String name) {
        return "trellis-" + name + "-deadlines";
    }

    /**
     * The name under which learned counts are stored: a hash of what they depend on. So a version that changes only
     * settings goes on learning, and one with other features or parameters starts from its file.
     */
    private static String lineage(Model model) {
        if (model.definition() instanceof ClassifierDefinition classifier) {
            Design design = classifier.design();
            return new Document()
                    .with(
                            "features",
                            design.inputs().stream()
                                    .map(input -> input.type().word() + input.fields())
                                    .toList())
                    .with("pairs", design.countsPairs())
                    .with(
                            "learned",
                            classifier.learned() == null
                                    ? null
                                    : classifier.learned().hash())
                    .hash();
        }
        if (model.definition() instanceof HmmDefinition hmm && hmm.settings().learn() != null) {
            return new HmmDefinition(hmm.hmm(), HmmSettings.DEFAULTS).document().hash();
        }
        return model.version();
    }

    DeployedModel model() {
        return deployed;
    }

    /** Whether the model puts events in order of time. */
    boolean hasGrace() {
        return deployed.model().definition() instanceof HmmDefinition hmm
                && !hmm.settings().grace().isZero();
    }

    @Override
    public DeployedModel find(String name) {
        return deployed;
    }

    @Override
    public boolean deleted(ModelId model) {
        return false;
    }

    /** Never, because a task cannot know whether an earlier version will be deployed again. */
    @Override
    public boolean superseded(ModelId model, String lineage) {
        return false;
    }
}
