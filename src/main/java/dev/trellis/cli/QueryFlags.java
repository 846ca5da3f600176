package dev.trellis.cli;

import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What to ask of a network, for the files that cannot say: BIF and UAI. */
final class QueryFlags {
    @Option(
            names = "--query",
            paramLabel = "VARIABLE",
            split = ",",
            description = "Report only these variables of a network.")
    List<String> query = new ArrayList<>();

    @Option(names = "--most-probable", description = "Add a network's most probable assignment.")
    boolean mostProbable;

    Model applyTo(Model model) {
        if (query.isEmpty() && !mostProbable) {
            return model;
        }
        NetworkDefinition network = model.as(NetworkDefinition.class, NetworkDefinition.KIND);
        return Model.of(
                model.name(),
                network.asking(query.isEmpty() ? network.query() : query, mostProbable || network.mostProbable()));
    }
}
