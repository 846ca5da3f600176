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
import java.util.Set;
import java.util.stream.Stream;

/** Models as the API shows them. */
final class ModelViews {
    private static final int DRAWN_STATES = 128;
    private static final int DRAWN_VARIABLES = 200;

    private ModelViews() {}

    /** What one instance, or all of them, have counted for a model. */
    record Counted(
            Map<String, Long> keys,
            Map<String, Long> announced,
            long silent,
            List<ClassifierQuality.Report> quality,
            List<Integer> partitions) {
        Counted plus(Counted other) {
            return new Counted(
                    sum(keys, other.keys),
                    sum(announced, other.announced),
                    silent + other.silent,
                    Stream.concat(quality.stream(), other.quality.stream()).toList(),
                    Stream.concat(partitions.stream(), other.partitions.stream())
                            .toList());
        }

        /** Whether each partition was counted once. While one moves, no instance or two may have it. */
        boolean covers(int all) {
            return partitions.size() == all && Set.copyOf(partitions).size() == all;
        }

        private static Map<String, Long> sum(Map<String, Long> some, Map<String, Long> others) {
            Map<String, Long> sum = new LinkedHashMap<>(some);
            others.forEach((state, count) -> sum.merge(state, count, Long::sum));
            return sum;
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

    static Map<String, Object> full(Model model, Counted counted, int partitions) {
        Map<String, Object> view = brief(model);
        view.put("partial", !counted.covers(partitions));
        Definition definition = model.definition();
        if (definition instanceof HmmDefinition hmm) {
            view.put("transitions", hmm.hmm().size() <= DRAWN_STATES ? hmm.hmm().transitions() : List.of());
            view.put("keys", counted.keys);
            view.put("announced", counted.announced);
            view.put("silent", counted.silent);
        } else if (definition instanceof ClassifierDefinition) {
            view.put("quality", counted.quality);
        }
        if (definition instanceof NetworkDefinition network && network.graph().size() <= DRAWN_VARIABLES) {
            view.put("directed", network.graph().directed());
            view.put("edges", network.graph().edges());
        }
        return view;
    }
}
