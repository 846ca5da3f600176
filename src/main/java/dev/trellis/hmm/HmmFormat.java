package dev.trellis.hmm;

import dev.trellis.event.UserError;
import dev.trellis.feature.Feature;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.hmm.FirstPassage;
import dev.trellis.internal.input.DerivedInput;
import java.util.List;

/** The part of a model file that describes an {@link Hmm}. */
final class HmmFormat {
    private static final double MOST_OUTLIERS = 0.5;

    private HmmFormat() {}

    static Hmm read(Node root) {
        List<String> states = root.get("states").names(Limits.STATES);
        int size = states.size();
        double[] start = root.get("start").distribution(size, "state");
        Dynamics dynamics = Dynamics.read(root, size);
        List<Feature> features = Feature.readAll(root.get("features"), size);
        double outliers = outliers(root);
        List<DerivedInput> inputs =
                root.find("inputs").map(DerivedInput::readAll).orElse(List.of());
        FirstPassage.Horizon horizon = root.find("outlook")
                .map(node -> FirstPassage.Horizon.read(node, states, dynamics))
                .orElse(null);
        try {
            return new Hmm(states, start, dynamics, features, outliers, inputs, horizon);
        } catch (UserError conflict) {
            throw root.find("inputs").orElse(root.get("features")).fault(conflict.getMessage());
        }
    }

    static double outliers(Node root) {
        return root.find("outliers").map(node -> node.number(0, MOST_OUTLIERS)).orElse(0.0);
    }

    static Document document(List<String> states, double[] start, Document moves, List<Feature> features) {
        return new Document()
                .with("states", states)
                .with("start", start)
                .withAll(moves)
                .with("features", features.stream().map(Feature::document).toList());
    }
}
