package dev.trellis.model;

import dev.trellis.event.UserError;
import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Method;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A network in a JSON or YAML model file. */
final class NetworkFormat {
    private static final double MOST_ENERGY = 1e100;

    private NetworkFormat() {}

    static NetworkDefinition read(Node root) {
        root.only("name", "kind", "directed", "variables", "factors", "temperature", "query", "mostProbable");
        NetworkBuilder builder = new NetworkBuilder();
        declare(root.get("variables"), builder);
        List<Node> factors = root.get("factors").items();
        List<int[]> scopes = factors.stream()
                .map(factor -> scope(factor.only("scope", "table", "energies").get("scope"), builder))
                .toList();
        boolean directed =
                root.find("directed").map(Node::flag).orElseGet(() -> looksDirected(factors, scopes, builder.size()));
        String doubt = directed && root.find("directed").isEmpty()
                ? ". If the network is undirected, say `directed: false`"
                : "";
        try {
            for (int i = 0; i < factors.size(); i++) {
                add(factors.get(i), scopes.get(i), directed, builder);
            }
            return ask(
                    builder.build(
                            directed,
                            root.find("temperature")
                                    .map(node -> node.number(1e-100, 1e100))
                                    .orElse(1.0),
                            root::fault),
                    root);
        } catch (UserError e) {
            throw e.getMessage().matches("(?s).*(, not 1|is its own ancestor.*)")
                    ? new UserError(e.getMessage() + doubt, e)
                    : e;
        }
    }

    private static NetworkDefinition ask(NetworkDefinition network, Node root) {
        List<String> query =
                root.find("query").map(node -> node.names(Limits.FIELDS)).orElse(List.of());
        boolean mostProbable = root.find("mostProbable").map(Node::flag).orElse(false);
        try {
            return network.asking(query, mostProbable);
        } catch (UserError e) {
            throw root.get("query").fault(e.getMessage());
        }
    }

    /** Variables are a map from name to states, or a list of entries with a name and states. */
    private static void declare(Node variables, NetworkBuilder builder) {
        if (variables.isMap()) {
            variables
                    .entries()
                    .forEach((name, states) -> builder.variable(name, states.names(Limits.SYMBOLS), states::fault));
        } else {
            variables
                    .items()
                    .forEach(item -> builder.variable(
                            item.only("name", "states").get("name").name(),
                            item.get("states").names(Limits.SYMBOLS),
                            item::fault));
        }
    }

    private static int[] scope(Node names, NetworkBuilder builder) {
        return (names.isList() ? names.items() : List.of(names))
                .stream()
                        .mapToInt(name -> builder.number(name.text(), name::fault))
                        .toArray();
    }

    /** Whether each variable is the last of exactly one table. */
    private static boolean looksDirected(List<Node> factors, List<int[]> scopes, int variables) {
        return factors.size() == variables
                && factors.stream().allMatch(factor -> factor.find("energies").isEmpty())
                && scopes.stream()
                                .filter(scope -> scope.length > 0)
                                .map(scope -> scope[scope.length - 1])
                                .distinct()
                                .count()
                        == variables;
    }

    private static void add(Node factor, int[] scope, boolean directed, NetworkBuilder builder) {
        boolean energies = factor.find("energies").isPresent();
        if (energies && (directed || factor.find("table").isPresent())) {
            throw factor.fault(directed ? "energies belong to undirected networks" : "give either table or energies");
        }
        int cells = builder.reserve(scope, factor::fault);
        Node table = factor.get(energies ? "energies" : "table");
        builder.requireSize(scope, leaves(table).limit(Method.MOST_CELLS + 1L).count(), cells, table::fault);
        double[] values = leaves(table)
                .mapToDouble(leaf -> energies ? leaf.number(-MOST_ENERGY, MOST_ENERGY) : leaf.number(0, 1e300))
                .toArray();
        if (directed) {
            builder.conditional(
                    scope,
                    values,
                    factor::fault,
                    row -> cause -> leaves(table)
                            .skip((long) row
                                    * builder.variable(scope[scope.length - 1])
                                            .states()
                                            .size())
                            .findFirst()
                            .orElseThrow()
                            .fault(cause));
        } else {
            builder.potential(scope, values, energies);
        }
    }

    /** A table may be flat, or nested in rows. */
    private static Stream<Node> leaves(Node node) {
        return node.isList() ? node.items().stream().flatMap(NetworkFormat::leaves) : Stream.of(node);
    }

    static Document write(NetworkDefinition network) {
        FactorGraph graph = network.graph();
        Map<String, List<String>> variables = new LinkedHashMap<>();
        graph.variables().forEach(variable -> variables.put(variable.name(), variable.states()));
        return new Document()
                .with("directed", graph.directed())
                .unless(List.of(), "query", network.query())
                .unless(false, "mostProbable", network.mostProbable())
                .unless(1.0, "temperature", network.temperature())
                .with("variables", variables)
                .with(
                        "factors",
                        network.tables().stream()
                                .map(table -> new Document()
                                        .with(
                                                "scope",
                                                Arrays.stream(table.scope())
                                                        .mapToObj(variable -> graph.variables()
                                                                .get(variable)
                                                                .name())
                                                        .toList())
                                        .with(table.energies() ? "energies" : "table", table.values()))
                                .toList());
    }
}
