package dev.trellis.classifier;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Limits;
import dev.trellis.event.Reason;
import dev.trellis.event.Text;
import dev.trellis.feature.Field;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a classifier has learned. That of separate events adds up to that of all of them, shard by shard. */
public final class Knowledge {
    /** An event that has faded to less than this is not worth counting. */
    private static final double NEGLIGIBLE = 1e-100;

    final Dictionary classes = new Dictionary();
    final CountTable priors = new CountTable("class", List.of("events"));
    final List<Likelihood> likelihoods = new ArrayList<>();
    final @Nullable Pairs pairs;
    final Fading fading;

    private final int maxSymbols;
    private final List<Table> tables = new ArrayList<>();
    private final Map<String, Table> byTitle = new HashMap<>();

    public Knowledge(Design design) {
        maxSymbols = design.maxSymbols();
        fading = new Fading(design.halfLife());
        int at = 0;
        for (Input input : design.inputs()) {
            likelihoods.add(Likelihood.of(input, at));
            at += input.fields().size();
        }
        tables.add(priors);
        likelihoods.forEach(likelihood -> tables.add(likelihood.table()));
        pairs = !design.countsPairs()
                ? null
                : new Pairs(
                        Field.names(design.fields()),
                        likelihoods.stream().map(Likelihood::table).toArray(CountTable[]::new));
        if (pairs != null) {
            tables.addAll(pairs.tables());
        }
        tables.forEach(table -> byTitle.put(table.title, table));
    }

    /**
     * Refuses a label that would be one class too many, or too long.
     *
     * @throws BadEvent if so
     */
    public void requireRoomFor(String label) {
        if (label.length() > Limits.CLASS_LENGTH) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "the label has " + label.length() + " characters; the limit is " + Limits.CLASS_LENGTH);
        }
        if (classes.size() >= Limits.CLASSES && classes.find(label) < 0) {
            throw new BadEvent(
                    Reason.TOO_LARGE,
                    "the label " + Text.quote(label) + " would be one class more than the limit of " + Limits.CLASSES);
        }
    }

    /** The example without the new symbols that there is no room for; the same object if there is room for all. */
    public Example admit(Example example) {
        Example admitted = example;
        for (Likelihood likelihood : likelihoods) {
            admitted = likelihood instanceof SymbolLikelihood symbols ? symbols.within(maxSymbols, admitted) : admitted;
        }
        return admitted;
    }

    /** Counts an example. Its time matters only with a half-life, and may be {@link Event#NO_TIME}. */
    public void learn(Example example, String label, long time) {
        double weight = fading.weigh(time, this::scale);
        if (weight < NEGLIGIBLE) {
            return;
        }
        int number = classes.add(label);
        priors.add(0, number, weight);
        for (Likelihood likelihood : likelihoods) {
            likelihood.learn(example, number, weight);
        }
        if (pairs != null) {
            pairs.learn(example, number, weight, maxSymbols);
        }
    }

    private void scale(double factor) {
        tables.forEach(table -> table.scale(factor));
    }

    /** Every table whole, with classes and symbols in order, so that equal counts give equal slices. */
    public List<Slice> export() {
        return tables.stream()
                .map(table -> slice(table, sorted(table.rows(), table::symbol), sorted(classes.size(), classes::name)))
                .toList();
    }

    static int[] sorted(int count, IntFunction<String> name) {
        String[] names = IntStream.range(0, count).mapToObj(name).toArray(String[]::new);
        int[] order = IntStream.range(0, count).toArray();
        IntArrays.mergeSort(order, (one, other) -> names[one].compareTo(names[other]));
        return order;
    }

    /** Hands over each page that has changed since the last call, with its number as a shard. */
    public void takeChanges(BiConsumer<Long, Slice> action) {
        int[] labels = IntStream.range(0, classes.size()).toArray();
        for (int number = 0; number < tables.size(); number++) {
            Table table = tables.get(number);
            for (int page : table.changed.stream().toArray()) {
                int[] rows = IntStream.range(
                                page * table.pageRows(), Math.min(table.rows(), (page + 1) * table.pageRows()))
                        .toArray();
                action.accept((long) number << Integer.SIZE | page, slice(table, rows, labels));
            }
        }
        forgetChanges();
    }

    public void forgetChanges() {
        tables.forEach(table -> table.changed.clear());
    }

    private Slice slice(Table table, int[] rows, int[] labels) {
        double[][][] numbers = new double[table.measures().size()][labels.length][rows.length];
        for (int measure = 0; measure < numbers.length; measure++) {
            for (int label = 0; label < labels.length; label++) {
                for (int row = 0; row < rows.length; row++) {
                    double number = table.get(measure, rows[row], labels[label]);
                    numbers[measure][label][row] = measure == 0 ? Math.max(0, number) / fading.unit() : number;
                }
            }
        }
        return new Slice(
                table.title,
                fading.latest(),
                Arrays.stream(labels).mapToObj(classes::name).toList(),
                Arrays.stream(rows).mapToObj(table::symbol).toList(),
                table.measures(),
                numbers);
    }

    /** Reads a stored shard; null if it is of a table that this design does not keep. */
    public @Nullable Slice read(long shard, ByteBuffer in) {
        long table = shard >> Integer.SIZE;
        return table < tables.size() ? Slice.read(tables.get((int) table).title, in) : null;
    }

    /** The names of a table's numbers, or null if there is no such table. */
    public @Nullable List<String> measuresOf(String title) {
        Table table = byTitle.get(title);
        return table == null ? null : table.measures();
    }

    public List<String> titles() {
        return tables.stream().map(table -> table.title).toList();
    }

    /** Adds a slice, or with the sign -1 takes away one without moments. Rows and tables that it has no place for are passed over. */
    public void add(Slice slice, int sign) {
        Table table = byTitle.get(slice.title());
        if (table == null) {
            return;
        }
        double factor = sign * fading.weigh(slice.asOf(), this::scale);
        int[] labels = slice.classes().stream().mapToInt(classes::add).toArray();
        double[] cell = new double[slice.measures().size()];
        for (int symbol = 0; symbol < slice.symbols().size(); symbol++) {
            int row = table.rowOf(slice.symbols().get(symbol));
            for (int label = 0; row >= 0 && label < labels.length; label++) {
                for (int measure = 0; measure < cell.length; measure++) {
                    cell[measure] = slice.numbers()[measure][label][symbol];
                }
                if (cell[0] > 0) {
                    table.merge(row, labels[label], cell, factor);
                }
            }
        }
    }

    /** The tables as slices, in no particular order of rows: all of them, or only those with moments. */
    public Stream<Slice> slices(boolean momentsOnly) {
        return tables.stream()
                .filter(table -> !momentsOnly || table instanceof GaussianLikelihood)
                .map(table -> slice(
                        table,
                        IntStream.range(0, table.rows()).toArray(),
                        IntStream.range(0, classes.size()).toArray()));
    }

    /** Empties the tables with moments. */
    public void clearMoments() {
        tables.stream()
                .filter(GaussianLikelihood.class::isInstance)
                .forEach(table -> ((GaussianLikelihood) table).clear());
    }
}
