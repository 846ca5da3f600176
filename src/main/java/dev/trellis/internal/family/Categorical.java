package dev.trellis.internal.family;

import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.math.Kernels;
import dev.trellis.internal.math.Probabilities;
import dev.trellis.internal.statistics.Counts;
import dev.trellis.internal.statistics.Statistics;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** One field that holds one of some symbols. */
final class Categorical implements Density {
    static final Family FAMILY =
            new Family("categorical", List.of("symbols", "probabilities"), Categorical::read, Categorical::guesses);

    private final Field field;
    private final double[][] probabilities;
    private final double[][] logs;

    /** Takes probabilities as [state][symbol]. */
    Categorical(String field, Symbols symbols, double[][] probabilities) {
        this.field = new Field(field, Field.Kind.SYMBOL, symbols);
        this.probabilities = probabilities;
        logs = Kernels.byColumn(probabilities, Math::log);
    }

    private static Density read(Parameters in) {
        if (in.fields().size() != 1) {
            throw in.node().get("fields").fault("a categorical feature reads one field; give each its own feature");
        }
        Symbols symbols = new Symbols(in.node().get("symbols").names(Limits.SYMBOLS));
        return new Categorical(
                in.fields().get(0), symbols, in.distributions("probabilities", symbols.size(), "symbol"));
    }

    private static List<Density> guesses(Sample sample) {
        if (sample.field().kind() != Field.Kind.SYMBOL) {
            return List.of();
        }
        double[] counts = new double[sample.field().symbols().size()];
        Arrays.fill(counts, 0.5);
        sample.values().forEach(symbol -> counts[(int) symbol]++);
        Probabilities.normalise(counts);
        return List.of(new Categorical(sample.field().name(), sample.field().symbols(), new double[][] {counts}));
    }

    @Override
    public Family family() {
        return FAMILY;
    }

    @Override
    public Document parameters() {
        return new Document().with("symbols", field.symbols().names()).with("probabilities", probabilities);
    }

    @Override
    public List<Field> fields() {
        return List.of(field);
    }

    @Override
    public void addLogDensity(double[] row, int at, double[] out, double[][] scratch) {
        if (!Double.isNaN(row[at])) {
            Kernels.ACTIVE.addScaled(1, logs[(int) row[at]], out);
        }
    }

    @Override
    public Statistics statistics() {
        return new Counts(logs.length, logs[0].length);
    }

    @Override
    public void count(double[] row, int at, double[] weights, Statistics into, double[][] scratch) {
        if (!Double.isNaN(row[at])) {
            ((Counts) into).add((int) row[at], 1, weights);
        }
    }

    @Override
    public Statistics expected() {
        return Counts.of(probabilities);
    }

    @Override
    public Density fit(Statistics statistics, double[] floors, int at) {
        return new Categorical(field.name(), field.symbols(), Tables.distributions((Counts) statistics, probabilities));
    }

    @Override
    public void sample(int state, RandomGenerator random, double[] row, int at) {
        row[at] = Probabilities.draw(probabilities[state], random);
    }

    @Override
    public int freeParameters() {
        return logs.length - 1;
    }
}
