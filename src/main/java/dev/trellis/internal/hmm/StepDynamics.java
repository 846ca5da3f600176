package dev.trellis.internal.hmm;

import dev.trellis.event.Event;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Durations;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.math.Matrices;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hipparchus.analysis.differentiation.Gradient;
import org.jspecify.annotations.Nullable;

/** Moves by a transition matrix, which an event's own symbol may choose. With a step, a gap counts as so many moves. */
public final class StepDynamics extends Dynamics {
    /** The cells of all matrices together, if gaps raise them to powers. Each may keep some forty squares. */
    public static final int MOST_POWERED_CELLS = 256 * 256;

    private static final int MOST_TABLES = 256;

    private final List<double[][]> matrices;
    private final Transitions[] tables;
    private final List<MatrixPowers> powers;
    private final @Nullable Field selector;
    private final long step;

    StepDynamics(List<double[][]> matrices, @Nullable Field selector, long step) {
        super(matrices.get(0).length);
        this.matrices = matrices;
        this.selector = selector;
        this.step = step;
        boolean mixing = matrices.stream().allMatch(Transitions::isMixing);
        tables = matrices.stream().map(matrix -> Transitions.of(matrix, mixing)).toArray(Transitions[]::new);
        powers = step == 0
                ? List.of()
                : matrices.stream()
                        .map(matrix -> new MatrixPowers(Matrices.padded(matrix)))
                        .toList();
    }

    public static Dynamics read(Node root, int states) {
        root.find("per").ifPresent(per -> {
            throw per.fault("goes with rates; the time that one of the transitions stands for is step");
        });
        Optional<Node> by = root.find("transitionsBy").map(node -> node.only("field", "tables"));
        Map<String, Node> tables = by.map(node -> node.get("tables").entries()).orElse(Map.of());
        if (by.isPresent() && (tables.isEmpty() || tables.size() > MOST_TABLES)) {
            throw by.get().fault("needs 1 to " + MOST_TABLES + " tables");
        }
        long step = root.find("step").map(StepDynamics::millis).orElse(0L);
        if (step > 0 && (1L + tables.size()) * states * states > MOST_POWERED_CELLS) {
            throw root.get("step")
                    .fault("works with up to " + MOST_POWERED_CELLS
                            + " cells in all transition matrices, such as one of 256 states");
        }
        return new StepDynamics(
                Stream.concat(Stream.of(root.get("transitions")), tables.values().stream())
                        .map(node -> node.rows(states, "state", row -> row.distribution(states, "state")))
                        .toList(),
                by.map(node -> new Field(
                                node.get("field").name(), Field.Kind.SYMBOL, new Symbols(List.copyOf(tables.keySet()))))
                        .orElse(null),
                step);
    }

    static long millis(Node node) {
        if (node.period().toMillis() == 0) {
            throw node.fault("must be at least 1ms");
        }
        return node.period().toMillis();
    }

    @Override
    public Document document() {
        Document document = new Document()
                .with("transitions", matrices.get(0))
                .with("step", step == 0 ? null : Durations.format(Duration.ofMillis(step)));
        if (selector == null) {
            return document;
        }
        Document bySymbol = new Document();
        for (int table = 1; table < matrices.size(); table++) {
            bySymbol.with(selector.symbols().names().get(table - 1), matrices.get(table));
        }
        return document.with(
                "transitionsBy", new Document().with("field", selector.name()).with("tables", bySymbol));
    }

    @Override
    public Transitions usual() {
        return tables[0];
    }

    @Override
    public long unit() {
        return step;
    }

    @Override
    public @Nullable Field selector() {
        return selector;
    }

    @Override
    public List<double[][]> matrices() {
        return matrices;
    }

    @Override
    public Dynamics map(UnaryOperator<double[][]> change) {
        return new StepDynamics(matrices.stream().map(change).toList(), selector, step);
    }

    @Override
    public double gap(long lastTime, long time, boolean own) {
        return own && lastTime != Event.NO_TIME ? (double) (time - lastTime) : NO_GAP;
    }

    /** An event without a time of its own is one step, which the next gap must not count again. */
    @Override
    public long timeAfter(long lastTime, long time, boolean own) {
        return step == 0 ? Event.NO_TIME : own ? time : lastTime == Event.NO_TIME ? lastTime : lastTime + step;
    }

    @Override
    public Transitions into(double gap, double symbol, GapCache cache) {
        int table = symbol >= 0 ? (int) symbol + 1 : 0;
        return step > 0 && gap >= 1.5 * step ? power(table, Math.floor(gap / step + 0.5), cache) : tables[table];
    }

    private Transitions power(int table, double steps, GapCache cache) {
        return cache.get(table, steps, everyState, () -> powers.get(table).gap(null, (long) steps));
    }

    @Override
    public long freeParameters() {
        return matrices.stream()
                .flatMap(Arrays::stream)
                .mapToLong(row -> Arrays.stream(row).filter(p -> p > 0).count() - 1)
                .sum();
    }

    @Override
    public double typicalStay(int state) {
        return Math.max(step, 1) / (1 - matrices.get(0)[state][state]);
    }

    @Override
    public double typicalGap() {
        return (double) step;
    }

    @Override
    double[][] absorbing(BitSet states, double units) {
        double[][] matrix = Matrices.padded(matrices.get(0));
        states.stream().forEach(state -> Arrays.setAll(matrix[state], to -> to == state ? 1 : 0));
        return new MatrixPowers(matrix).times(null, (long) Math.floor(units + 0.5));
    }

    @Override
    Counter counter() {
        double[][][] single = new double[tables.length][][];
        List<MatrixPowers.Gradient> gradients =
                powers.stream().map(power -> power.new Gradient()).toList();
        return new Counter() {
            @Override
            public void add(Transitions transitions, double[][] derivative) {
                if (transitions instanceof GapTransitions power) {
                    gradients.get(power.table).add(derivative, null, (long) power.gap);
                } else {
                    single[Arrays.asList(tables).indexOf(transitions)] = derivative;
                }
            }

            @Override
            public void finish(Counts moves) {
                for (int table = 0; table < tables.length; table++) {
                    if (single[table] != null) {
                        count(table, single[table], moves);
                    }
                    if (step > 0) {
                        count(table, gradients.get(table).finish(), moves);
                    }
                }
            }
        };
    }

    private void count(int table, double[][] derivative, Counts moves) {
        for (int from = 0; from < everyState.length; from++) {
            for (int to = 0; to < everyState.length; to++) {
                moves.add(table * everyState.length + from, to, derivative[from][to] * matrices.get(table)[from][to]);
            }
        }
    }

    @Override
    void addPrior(double moves, Counts into) {
        double[] row = new double[everyState.length];
        Arrays.fill(row, moves);
        double[][] even = Collections.nCopies(row.length, row).toArray(double[][]::new);
        IntStream.range(0, tables.length).forEach(table -> count(table, even, into));
    }

    @Override
    Dynamics fit(Counts moves) {
        List<double[]> rows = moves.tables();
        int size = everyState.length;
        return new StepDynamics(
                IntStream.range(0, tables.length)
                        .mapToObj(table -> IntStream.range(0, size)
                                .mapToObj(from -> Probabilities.normalisedOr(
                                        Arrays.copyOf(rows.get(table * size + from), size), matrices.get(table)[from]))
                                .toArray(double[][]::new))
                        .toList(),
                selector,
                step);
    }
}
