package dev.trellis.internal.bayes;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Input;
import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.text.Text;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a classifier has learned. That of separate events adds up to that of all of them, shard by shard. */
public final class ClassifierStatistics {
    /** An event that has faded to less than this is not worth counting. */
    private static final double NEGLIGIBLE = 1e-100;

    // A shard's number holds, from the top, its group of classes, its table and its page.
    private static final int GROUP_SHIFT = 48;
    private static final int TABLE_SHIFT = 32;

    public final List<String> fields;
    public final Dictionary classes = new Dictionary();
    public final CountTable priors = new CountTable("class", List.of("events"));
    public final List<Likelihood> likelihoods = new ArrayList<>();
    public final @Nullable Pairs pairs;
    public final ExponentialDecay fading;

    private final int maxSymbols;
    private final List<StatisticsTable> tables = new ArrayList<>();
    private final Map<String, StatisticsTable> byTitle = new HashMap<>();

    public ClassifierStatistics(Design design) {
        fields = Field.names(design.fields());
        maxSymbols = design.maxSymbols();
        fading = new ExponentialDecay(design.halfLife());
        int at = 0;
        for (Input input : design.inputs()) {
            likelihoods.add(Likelihood.of(input, at));
            at += input.fields().size();
        }
        tables.add(priors);
        likelihoods.forEach(likelihood -> tables.add(likelihood.table()));
        pairs = !design.countsPairs()
                ? null
                : new Pairs(fields, likelihoods.stream().map(Likelihood::table).toArray(CountTable[]::new));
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

    /**
     * Refuses an event so much older than what has been learned that it would count for nothing.
     *
     * @throws BadEvent if so
     */
    public void requireRecent(long time) {
        if (fading.share(time) < NEGLIGIBLE || fading.looksLikeSeconds(time)) {
            throw new BadEvent(
                    Reason.LATE,
                    "the event's time " + Instant.ofEpochMilli(time) + " is too far behind the latest one learned, "
                            + Instant.ofEpochMilli(fading.latest()) + ", to count under the model's halfLife"
                            + (fading.looksLikeSeconds(time)
                                    ? ". It looks like epoch seconds; times are epoch milliseconds"
                                    : ""));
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

    /**
     * Every table whole, with classes and symbols in order, so that equal counts give equal slices.
     *
     * @throws UserError if they are more than a model file may hold
     */
    public List<StatisticsPage> export() {
        long numbers = classes.size()
                * tables.stream()
                        .mapToLong(
                                table -> (long) table.rows() * table.measures().size())
                        .sum();
        if (numbers > Limits.MODEL_VALUES) {
            throw new UserError("the classifier's " + classes.size() + " classes and their symbols make " + numbers
                    + " numbers, but a model file holds at most " + Limits.MODEL_VALUES);
        }
        return tables.stream()
                .map(table -> slice(table, sorted(table.rows(), table::symbol), sorted(classes.size(), classes::name)))
                .toList();
    }

    public static int[] sorted(int count, IntFunction<String> name) {
        String[] names = IntStream.range(0, count).mapToObj(name).toArray(String[]::new);
        int[] order = IntStream.range(0, count).toArray();
        IntArrays.mergeSort(order, (one, other) -> names[one].compareTo(names[other]));
        return order;
    }

    /**
     * Hands over each page that has changed since the last call, with its number as a shard. Partitions that learn new
     * classes at the same moment can pass the limit together. A page is then several shards, so that each fits a record.
     */
    public void takeChanges(BiConsumer<Long, StatisticsPage> action) {
        for (int number = 0; number < tables.size(); number++) {
            StatisticsTable table = tables.get(number);
            for (int page : table.changed.stream().toArray()) {
                for (int group = 0; group * Limits.CLASSES < classes.size(); group++) {
                    action.accept(
                            (long) group << GROUP_SHIFT | (long) number << TABLE_SHIFT | page,
                            page(table, page, group * Limits.CLASSES, (group + 1) * Limits.CLASSES));
                }
            }
        }
        forgetChanges();
    }

    /** A page, with those in a range of classes that it has counts of. */
    private StatisticsPage page(StatisticsTable table, int page, int firstClass, int endClass) {
        int[] rows = table.rowsOf(page);
        BitSet marked = new BitSet();
        Arrays.stream(rows).forEach(row -> table.markClasses(row, classes.size(), marked));
        return slice(
                table,
                rows,
                marked.stream()
                        .filter(label -> label >= firstClass && label < endClass)
                        .toArray());
    }

    public void forgetChanges() {
        tables.forEach(table -> table.changed.clear());
    }

    private StatisticsPage slice(StatisticsTable table, int[] rows, int[] labels) {
        double[][][] numbers = new double[table.measures().size()][labels.length][rows.length];
        for (int measure = 0; measure < numbers.length; measure++) {
            for (int label = 0; label < labels.length; label++) {
                for (int row = 0; row < rows.length; row++) {
                    double number = table.get(measure, rows[row], labels[label]);
                    numbers[measure][label][row] = measure == 0 ? Math.max(0, number) / fading.unit() : number;
                }
            }
        }
        return new StatisticsPage(
                table.title,
                fading.latest(),
                Arrays.stream(labels).mapToObj(classes::name).toList(),
                Arrays.stream(rows).mapToObj(table::symbol).toList(),
                table.measures(),
                numbers);
    }

    /** Reads a stored shard; null if it is of a table that this design does not keep. */
    public @Nullable StatisticsPage read(long shard, ByteBuffer in) {
        long table = shard % (1L << GROUP_SHIFT) >> TABLE_SHIFT;
        return table < tables.size() ? StatisticsPage.read(tables.get((int) table).title, in) : null;
    }

    /** The names of a table's numbers, or null if there is no such table. */
    public @Nullable List<String> measuresOf(String title) {
        StatisticsTable table = byTitle.get(title);
        return table == null ? null : table.measures();
    }

    public List<String> titles() {
        return tables.stream().map(table -> table.title).toList();
    }

    /** Adds a slice, or with the sign -1 takes away one without moments. Rows and tables that it has no place for are passed over. */
    public void add(StatisticsPage slice, int sign) {
        StatisticsTable table = byTitle.get(slice.title());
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

    /** The tables, page by page: all of them, or only those with moments. */
    public Stream<StatisticsPage> slices(boolean momentsOnly) {
        return tables.stream()
                .filter(table -> !momentsOnly || table instanceof GaussianLikelihood)
                .flatMap(table ->
                        IntStream.range(0, table.pages()).mapToObj(page -> page(table, page, 0, classes.size())));
    }

    /** Empties the tables with moments. */
    public void clearMoments() {
        tables.stream()
                .filter(GaussianLikelihood.class::isInstance)
                .forEach(table -> ((GaussianLikelihood) table).clear());
    }
}
