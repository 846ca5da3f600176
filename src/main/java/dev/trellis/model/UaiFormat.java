package dev.trellis.model;

import dev.trellis.model.Tokens.Token;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Reads the UAI competition's format, BAYES or MARKOV. Variables and states are named by their numbers. */
final class UaiFormat {
    private UaiFormat() {}

    private record Scope(int[] variables, int cells) {}

    static NetworkDefinition read(Tokens in) {
        Token kind = in.next();
        if (!kind.is("BAYES") && !kind.is("MARKOV")) {
            throw kind.unexpected("BAYES or MARKOV");
        }
        NetworkBuilder builder = new NetworkBuilder();
        for (int count = in.next().whole("the number of variables"); builder.size() < count; ) {
            String name = Integer.toString(builder.size());
            Token states = in.next();
            int size = states.whole("the number of states of variable " + name);
            NetworkBuilder.requireStates(name, size, states);
            builder.variable(
                    name, IntStream.range(0, size).mapToObj(Integer::toString).toList(), states);
        }
        List<Scope> scopes = new ArrayList<>();
        for (int count = in.next().whole("the number of factors"); scopes.size() < count; ) {
            scopes.add(scope(in, builder));
        }
        scopes.forEach(scope -> table(in, scope, kind.is("BAYES"), builder));
        in.expect("");
        return builder.build(kind.is("BAYES"), 1, kind);
    }

    private static Scope scope(Tokens in, NetworkBuilder builder) {
        Token start = in.next();
        IntArrayList variables = new IntArrayList();
        for (int count = start.whole("the size of a scope"); variables.size() < count; ) {
            Token variable = in.next();
            variables.add(builder.number(Integer.toString(variable.whole("a variable's number")), variable));
        }
        return new Scope(variables.toIntArray(), builder.reserve(variables.toIntArray(), start));
    }

    private static void table(Tokens in, Scope scope, boolean directed, NetworkBuilder builder) {
        String what = builder.describe(scope.variables);
        Token start = in.next();
        builder.requireSize(scope.variables, start.whole("the size of " + what), scope.cells, start);
        double[] values = new double[scope.cells];
        int[] lines = new int[scope.cells];
        for (int cell = 0; cell < values.length; cell++) {
            lines[cell] = in.peek().line();
            values[cell] = in.next().weight(what);
        }
        if (directed) {
            builder.conditional(
                    scope.variables,
                    values,
                    start,
                    row -> new Token(
                            "",
                            false,
                            start.file(),
                            lines[
                                    row
                                            * builder.variable(scope.variables[scope.variables.length - 1])
                                                    .states()
                                                    .size()]));
        } else {
            builder.potential(scope.variables, values, false);
        }
    }
}
