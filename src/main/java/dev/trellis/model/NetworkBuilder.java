package dev.trellis.model;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.graph.FactorGraph;
import dev.trellis.graph.Method;
import dev.trellis.graph.Separation;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Rounding;
import dev.trellis.internal.text.Text;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Gathers a network from any file format, with the checks that all of them share. */
final class NetworkBuilder {
    private static final int MOST_STATES = 10_000;
    private static final int MOST_FACTORS = 100_000;
    private static final int WIDEST_SCOPE = 32;
    private static final int MOST_CELLS_IN_ALL = 2 * Method.MOST_CELLS;

    private final List<FactorGraph.Variable> variables = new ArrayList<>();
    private final List<Where> declarations = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<NetworkDefinition.FactorTable> tables = new ArrayList<>();
    private final Map<Integer, Where> conditionals = new HashMap<>();
    private long cellsInAll;
    private long statesInAll;

    /** A place in a file. */
    interface Where {
        UserError fault(String cause);
    }

    void variable(String name, List<String> states, Where where) {
        if (Stream.concat(Stream.of(name), states.stream())
                .anyMatch(text -> text.isEmpty() || text.length() > Limits.NAME_LENGTH)) {
            throw where.fault("a name needs 1 to " + Limits.NAME_LENGTH + " characters");
        }
        requireStates(name, states.size(), where);
        if (Set.copyOf(states).size() < states.size()) {
            throw where.fault("the variable " + Text.quote(name) + " lists a state twice");
        }
        if (numbers.put(name, variables.size()) != null) {
            throw where.fault("the variable " + Text.quote(name) + " is declared twice");
        }
        statesInAll += states.size();
        if (variables.size() == Limits.FIELDS || statesInAll > Limits.SYMBOLS) {
            throw where.fault(
                    "past the limit of " + Limits.FIELDS + " variables with " + Limits.SYMBOLS + " states in all");
        }
        variables.add(new FactorGraph.Variable(name, List.copyOf(states)));
        declarations.add(where);
    }

    static void requireStates(String name, long count, Where where) {
        if (count < 1 || count > MOST_STATES) {
            throw where.fault(
                    "the variable " + Text.quote(name) + " needs 1 to " + MOST_STATES + " states, not " + count);
        }
    }

    int size() {
        return variables.size();
    }

    FactorGraph.Variable variable(int number) {
        return variables.get(number);
    }

    int number(String name, Where where) {
        Integer number = numbers.get(name);
        if (number == null) {
            throw where.fault("there is no variable " + Text.quote(name));
        }
        return number;
    }

    /** Checks a factor's variables before any room is made for it, and returns the size of its table. */
    int reserve(int[] scope, Where where) {
        if (scope.length > WIDEST_SCOPE || Arrays.stream(scope).distinct().count() < scope.length) {
            throw where.fault(describe(scope)
                    + (scope.length > WIDEST_SCOPE
                            ? " has more than " + WIDEST_SCOPE + " variables"
                            : " names a variable twice"));
        }
        double cells = new FactorGraph(variables, List.of(), false).cells(scope);
        if (cells > Method.MOST_CELLS || cellsInAll + cells > MOST_CELLS_IN_ALL || tables.size() == MOST_FACTORS) {
            throw where.fault(describe(scope) + " is past the limit of " + Method.MOST_CELLS
                    + " numbers in a table, or " + MOST_CELLS_IN_ALL + " in " + MOST_FACTORS + " tables");
        }
        cellsInAll += (long) cells;
        return (int) cells;
    }

    String describe(int[] scope) {
        return "the table of "
                + Text.list(Arrays.stream(scope)
                        .mapToObj(variable -> variable(variable).name())
                        .toList());
    }

    void requireSize(int[] scope, long found, int needed, Where where) {
        if (found != needed) {
            throw where.fault(describe(scope) + " has " + found + " numbers, but needs " + needed);
        }
    }

    /** Adds a factor of an undirected network. */
    void potential(int[] scope, double[] values, boolean energies) {
        tables.add(new NetworkDefinition.FactorTable(scope, values, energies));
    }

    /** Adds the table of the scope's last variable given the others, renormalising rounded rows. */
    void conditional(int[] scope, double[] values, Where where, IntFunction<Where> rowPlace) {
        if (scope.length == 0) {
            throw where.fault("a table of a directed network needs a variable");
        }
        FactorGraph.Variable child = variable(scope[scope.length - 1]);
        if (conditionals.put(scope[scope.length - 1], where) != null) {
            throw where.fault("the variable " + Text.quote(child.name()) + " has a second table");
        }
        for (int at = 0, width = child.states().size(); at < values.length; at += width) {
            double[] row = Arrays.copyOfRange(values, at, at + width);
            if (!Rounding.renormalise(row)) {
                throw rowPlace.apply(at / width)
                        .fault("variable " + Text.quote(child.name()) + given(scope, at / width) + ": "
                                + Rounding.complaint(row));
            }
            System.arraycopy(row, 0, values, at, width);
        }
        potential(scope, values, false);
    }

    /** The parents' states in one row, for a message. */
    String given(int[] scope, int row) {
        ArrayDeque<String> states = new ArrayDeque<>();
        for (int place = scope.length - 2, rest = row; place >= 0; place--) {
            FactorGraph.Variable parent = variable(scope[place]);
            states.push(parent.name() + " = "
                    + parent.states().get(rest % parent.states().size()));
            rest /= parent.states().size();
        }
        return states.isEmpty() ? "" : " given " + Text.list(states);
    }

    NetworkDefinition build(boolean directed, double temperature, Where file) {
        if (variables.isEmpty()) {
            throw file.fault("the network has no variables");
        }
        for (int variable = 0; directed && variable < variables.size(); variable++) {
            if (!conditionals.containsKey(variable)) {
                throw declarations
                        .get(variable)
                        .fault("the variable " + Text.quote(variable(variable).name()) + " has no table");
            }
        }
        FactorGraph graph = new FactorGraph(
                List.copyOf(variables),
                tables.stream().map(table -> table.factor(temperature)).toList(),
                directed);
        List<Integer> cycle = directed ? List.copyOf(Separation.cycles(graph)) : List.of();
        if (!cycle.isEmpty()) {
            throw requireNonNull(conditionals.get(cycle.get(0)))
                    .fault("the variable " + Text.quote(variable(cycle.get(0)).name())
                            + " is its own ancestor; the cycle runs through "
                            + Text.list(cycle.stream()
                                    .map(member -> variable(member).name())
                                    .toList()));
        }
        Method method = Method.of(graph);
        if (!method.possible()) {
            throw file.fault("the factors give every assignment the weight zero");
        }
        return new NetworkDefinition(graph, method, List.copyOf(tables), temperature, List.of(), false);
    }
}
