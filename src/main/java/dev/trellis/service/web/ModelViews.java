package dev.trellis.service.web;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.internal.field.Field;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Definition;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Models as the API shows them. */
final class ModelViews {
    private static final int DRAWN_STATES = 128;
    private static final int DRAWN_VARIABLES = 200;

    private ModelViews() {}

    /** What one instance, or all of them, have counted for a model. */
    record Counted(Map<String, Long> keys, List<ClassifierQuality.Report> quality) {
        Counted plus(Counted other) {
            Map<String, Long> sum = new LinkedHashMap<>(keys);
            other.keys.forEach((state, count) -> sum.merge(state, count, Long::sum));
            return new Counted(
                    sum, Stream.concat(quality.stream(), other.quality.stream()).toList());
        }
    }

    static Map<String, Object> brief(Model model) {
        Map<String, Object> view = new LinkedHashMap<>();
        view.put("name", model.name());
        view.put("kind", model.definition().kind());
        view.put("version", model.version());
        view.put("fields", Field.names(model.definition().fields()));
        if (model.definition() instanceof HmmDefinition hmm) {
            view.put("states", hmm.hmm().states());
        }
        return view;
    }

    static Map<String, Object> full(Model model, Counted counted, RecentResults recent) {
        Map<String, Object> view = brief(model);
        Definition definition = model.definition();
        if (definition instanceof HmmDefinition hmm) {
            view.put("transitions", hmm.hmm().size() <= DRAWN_STATES ? hmm.hmm().transitions() : List.of());
            view.put("keys", counted.keys);
            view.put("changes", recent.changes(model.name()));
            view.put("surprising", recent.surprising(model.name()));
        } else if (definition instanceof ClassifierDefinition) {
            view.put("quality", counted.quality);
        } else {
            Optional.ofNullable(recent.inference(model.name())).ifPresent(latest -> view.put("latest", latest));
        }
        if (definition instanceof NetworkDefinition network && network.graph().size() <= DRAWN_VARIABLES) {
            view.put("directed", network.graph().directed());
            view.put("edges", network.graph().edges());
        }
        return view;
    }
}
