package dev.trellis.cli;

import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Separation;
import dev.trellis.model.NetworkDefinition;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code trellis independent}. */
@Command(
        description =
                "Says whether a network's graph makes two sets of variables independent, and shows an open path if not.",
        footer = "%nExample:%n  trellis independent examples/pump-faults.yaml bearing filter --given heat")
final class IndependentCommand implements Action {
    @Parameters(index = "0", paramLabel = "NETWORK", description = "A network's file: JSON, YAML, BIF or UAI.")
    Path modelFile;

    @Parameters(index = "1", paramLabel = "A", description = "Variables, with commas between.")
    String first;

    @Parameters(index = "2", paramLabel = "B", description = "Other variables.")
    String second;

    @Option(names = "--given", paramLabel = "C", description = "The variables that are observed.")
    String given = "";

    @Override
    public int run(Terminal terminal) {
        NetworkDefinition network = terminal.readModel(modelFile).as(NetworkDefinition.class, NetworkDefinition.KIND);
        FactorGraph graph = network.graph();
        List<Integer> path = Separation.openPath(
                graph, set(network, first), set(network, second), given.isBlank() ? Set.of() : set(network, given));
        terminal.text().println(path.isEmpty() ? "independent" : "dependent");
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < path.size(); i++) {
            line.append(i == 0 ? "" : link(graph, path.get(i - 1), path.get(i)))
                    .append(graph.variables().get(path.get(i)).name());
        }
        if (!path.isEmpty()) {
            terminal.text().println(line);
        }
        return 0;
    }

    private static Set<Integer> set(NetworkDefinition network, String names) {
        return Arrays.stream(names.split(",", -1))
                .map(name -> network.variable(name.strip()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String link(FactorGraph graph, int from, int to) {
        return !graph.directed()
                ? " -- "
                : graph.edges().stream().anyMatch(edge -> edge[0] == from && edge[1] == to) ? " -> " : " <- ";
    }
}
