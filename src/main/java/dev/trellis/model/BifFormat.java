package dev.trellis.model;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.trellis.graph.FactorGraph;
import dev.trellis.internal.text.Text;
import dev.trellis.model.Tokens.Token;
import it.unimi.dsi.fastutil.doubles.DoubleArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the Bayesian Interchange Format. */
final class BifFormat {
    private final Tokens in;
    private final NetworkBuilder builder = new NetworkBuilder();

    /** One entry of a probability block: {@code table}, {@code default}, or a row for some states of the parents. */
    private record Entry(Token start, List<Token> states, DoubleArrayList values) {}

    /** A probability block. The child is its first variable. */
    private record Block(Token start, List<Token> variables, List<Entry> entries) {}

    private BifFormat(Tokens in) {
        this.in = in;
    }

    static NetworkDefinition read(Tokens in) {
        return new BifFormat(in).network();
    }

    private NetworkDefinition network() {
        Token first = in.peek();
        List<Block> blocks = new ArrayList<>();
        while (!in.take("")) {
            Token keyword = in.next();
            if (keyword.is("network")) {
                header();
            } else if (keyword.is("variable")) {
                variable(in.word("a variable's name"));
            } else if (keyword.is("probability")) {
                blocks.add(block(keyword));
            } else if (!keyword.is(";")) {
                throw keyword.unexpected("network, variable or probability");
            }
        }
        // Afterwards, because a table may come before the variables that it names.
        blocks.forEach(this::add);
        return builder.build(true, 1, first);
    }

    private void header() {
        while (!in.take("{")) {
            in.word("the network's name");
        }
        while (!in.take("}")) {
            in.expect("property");
            in.skipProperty();
        }
    }

    private void variable(Token name) {
        List<String> states = null;
        in.expect("{");
        while (!in.take("}")) {
            if (in.take("property")) {
                in.skipProperty();
            } else if (states == null) {
                states = states(name);
            } else {
                throw in.peek().unexpected("property or }");
            }
        }
        builder.variable(name.text(), requireNonNullElse(states, List.of()), name);
    }

    private List<String> states(Token name) {
        Stream.of("type", "discrete", "[").forEach(in::expect);
        Token count = in.next();
        int declared = count.whole("the number of states");
        Stream.of("]", "{").forEach(in::expect);
        List<String> states = wordsUntil("}").stream().map(Token::text).toList();
        in.take(";");
        if (states.size() != declared) {
            throw count.fault("the variable " + Text.quote(name.text()) + " is said to have " + declared
                    + " states, but lists " + states.size());
        }
        return states;
    }

    private List<Token> wordsUntil(String end) {
        List<Token> words = new ArrayList<>();
        while (!in.take(end)) {
            if (!in.take("|")) {
                words.add(in.word("a name or " + end));
            }
        }
        return words;
    }

    private Block block(Token start) {
        in.expect("(");
        Block block = new Block(start, wordsUntil(")"), new ArrayList<>());
        if (block.variables.isEmpty()) {
            throw start.fault("the probability block names no variable");
        }
        in.expect("{");
        while (!in.take("}")) {
            Token entry = in.next();
            if (entry.is("property")) {
                in.skipProperty();
            } else if (entry.is("(") || entry.is("table") || entry.is("default")) {
                block.entries.add(new Entry(entry, entry.is("(") ? wordsUntil(")") : List.of(), values(block)));
            } else {
                throw entry.unexpected("table, default, a row in brackets or }");
            }
        }
        return block;
    }

    private DoubleArrayList values(Block block) {
        DoubleArrayList values = new DoubleArrayList();
        String table = "the table of " + Text.quote(block.variables.get(0).text());
        while (!in.take(";")) {
            values.add(in.next().weight(table));
        }
        return values;
    }

    private void add(Block block) {
        int[] scope = Stream.concat(
                        block.variables.stream().skip(1),
                        block.variables.stream().limit(1))
                .mapToInt(name -> builder.number(name.text(), name))
                .toArray();
        double[] table = new double[builder.reserve(scope, block.start)];
        int width = builder.variable(scope[scope.length - 1]).states().size();
        @Nullable Entry[] rows = new Entry[table.length / width];
        Entry fallback = null;
        for (Entry entry : block.entries) {
            builder.requireSize(
                    new int[] {scope[scope.length - 1]},
                    entry.values.size(),
                    entry.start.is("table") ? table.length : width,
                    entry.start);
            if (entry.start.is("default")) {
                fallback = entry;
            } else {
                claim(
                        entry.start.is("table") ? IntStream.range(0, rows.length) : IntStream.of(row(entry, scope)),
                        entry,
                        rows,
                        scope);
            }
        }
        for (int row = 0; row < rows.length; row++) {
            Entry entry = rows[row] != null ? rows[row] : fallback;
            if (entry == null) {
                throw block.start.fault("variable "
                        + Text.quote(block.variables.get(0).text()) + " has no row" + builder.given(scope, row));
            }
            rows[row] = entry;
            for (int state = 0; state < width; state++) {
                // A whole table is listed with the child changing slowest.
                table[row * width + state] =
                        entry.values.getDouble(entry.start.is("table") ? state * rows.length + row : state);
            }
        }
        builder.conditional(scope, table, block.start, row -> requireNonNull(rows[row]).start);
    }

    private void claim(IntStream claimed, Entry entry, @Nullable Entry[] rows, int[] scope) {
        claimed.forEach(row -> {
            if (rows[row] != null) {
                throw entry.start.fault("variable "
                        + Text.quote(builder.variable(scope[scope.length - 1]).name()) + " has a second row"
                        + builder.given(scope, row));
            }
            rows[row] = entry;
        });
    }

    private int row(Entry entry, int[] scope) {
        if (entry.states.size() != scope.length - 1) {
            throw entry.start.fault("variable "
                    + Text.quote(builder.variable(scope[scope.length - 1]).name()) + " has " + (scope.length - 1)
                    + " parents, but this row names " + entry.states.size() + " states");
        }
        int row = 0;
        for (int place = 0; place < entry.states.size(); place++) {
            FactorGraph.Variable parent = builder.variable(scope[place]);
            int state = parent.states().indexOf(entry.states.get(place).text());
            if (state < 0) {
                throw entry.start.fault("the variable " + Text.quote(parent.name()) + " has no state "
                        + Text.quote(entry.states.get(place).text()));
            }
            row = row * parent.states().size() + state;
        }
        return row;
    }
}
