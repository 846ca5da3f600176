package dev.trellis.model;

import dev.trellis.event.UserError;
import dev.trellis.graph.Factor;
import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Method;
import dev.trellis.internal.Internal;
import dev.trellis.internal.Work;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A model of the kind network.
 *
 * @param tables the factors as the file has them
 * @param query the variables to report; all if it is empty
 */
public record NetworkDefinition(
        FactorGraph graph,
        Method method,
        List<FactorTable> tables,
        double temperature,
        List<String> query,
        boolean mostProbable)
        implements Definition {
    public static final String KIND = "network";

    /** A factor's values, or its energies. */
    public record FactorTable(int[] scope, double[] values, boolean energies) {
        Factor factor(double temperature) {
            return new Factor(
                    scope,
                    Arrays.stream(values)
                            .map(value -> energies ? -value / temperature : Math.log(value))
                            .toArray());
        }
    }

    /** The same network, asked other things. */
    public NetworkDefinition asking(List<String> variables, boolean assignment) {
        variables.forEach(this::variable);
        return new NetworkDefinition(
                graph,
                method,
                tables,
                temperature,
                variables.stream().distinct().toList(),
                assignment);
    }

    /**
     * A variable's number.
     *
     * @throws UserError if there is none of that name
     */
    public int variable(String name) {
        List<String> names =
                graph.variables().stream().map(FactorGraph.Variable::name).toList();
        if (!names.contains(name)) {
            throw new UserError("the network has no variable " + Text.quote(name) + "; it has " + Text.list(names));
        }
        return names.indexOf(name);
    }

    /** The numbers of the variables to report. */
    public int[] queried() {
        return query.isEmpty()
                ? IntStream.range(0, graph.size()).toArray()
                : query.stream().mapToInt(this::variable).toArray();
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    @Internal
    public List<Field> fields() {
        return graph.variables().stream()
                .map(variable -> new Field(variable.name(), Field.Kind.SYMBOL, new Symbols(variable.states())))
                .toList();
    }

    @Override
    public boolean expectsEveryField() {
        return false;
    }

    @Override
    public double rowWork() {
        return 8.0 * method.work()
                + Arrays.stream(queried())
                        .mapToObj(variable -> graph.variables().get(variable).states())
                        .mapToLong(states -> Math.max(
                                2000,
                                Work.toPublish(
                                        states.size(),
                                        states.stream()
                                                .mapToLong(String::length)
                                                .sum())))
                        .sum();
    }

    @Override
    @Internal
    public Document document() {
        return NetworkFormat.write(this);
    }

    @Override
    public String summary() {
        return graph.size() + " variables and " + tables.size() + " factors, "
                + (graph.directed() ? "directed; " : "undirected; ")
                + (method.exact()
                        ? "exact inference on a junction tree of " + method.work() + " cells"
                        : "loopy belief propagation, which is approximate, because a junction tree would pass "
                                + Method.MOST_CELLS + " cells");
    }
}
