package dev.trellis.internal.train;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a column of the data is taken to be, and why.
 *
 * @param field null if the column is left out
 * @param encode turns the data's value into the field's
 */
public record FieldGuess(int column, String name, @Nullable Field field, String why, DoubleUnaryOperator encode) {
    /** The types that a user may choose, and the kind of field that each reads. */
    public static final Map<String, Field.Kind> TYPES = new TreeMap<>(Map.of(
            "categorical",
            Field.Kind.SYMBOL,
            "poisson",
            Field.Kind.COUNT,
            "bernoulli",
            Field.Kind.FLAG,
            "gaussian",
            Field.Kind.NUMBER,
            "student",
            Field.Kind.NUMBER,
            "gamma",
            Field.Kind.NUMBER,
            "negativeBinomial",
            Field.Kind.NUMBER,
            "vonMises",
            Field.Kind.NUMBER));

    private static final int SAMPLED = 100_000;
    private static final int FEW_CODES = 32;

    /** More neighbouring whole numbers than this are a scale, not codes. */
    private static final int FEW_NEIGHBOURS = 12;

    /** For neighbouring Poisson counts of one rate, the median of (a - b)^2 / (a + b) is about 0.45. */
    private static final double MOST_DISPERSED = 1.5;

    private static final double LEAST_DISPERSED = 0.1;

    private static final int NUMBERS_TO_ONE = 20;

    /**
     * A field of numbers or of text, by some of its cells. A few typing mistakes, or one placeholder such as a dash, do not
     * make a column of numbers one of symbols.
     */
    public static Field byLook(String name, Stream<String> cells, Predicate<String> isNumber) {
        Map<Boolean, List<String>> parted = cells.collect(Collectors.partitioningBy(isNumber));
        List<String> numbers = requireNonNull(parted.get(true));
        List<String> others = requireNonNull(parted.get(false));
        boolean numeric = numbers.size() > NUMBERS_TO_ONE * others.size()
                || Set.copyOf(numbers).size()
                        > NUMBERS_TO_ONE * Set.copyOf(others).size();
        return new Field(name, numeric ? Field.Kind.NUMBER : Field.Kind.TEXT, Symbols.NONE);
    }

    /**
     * Looks at one column.
     *
     * @param wanted the kind that the user asked for, if any
     */
    public static FieldGuess of(
            DataColumns data, List<ObservationSequence> sequences, int column, Field.@Nullable Kind wanted) {
        return new Looker(data, sequences, column).guess(wanted);
    }

    /** The same column as plain numbers, whose family is still to be chosen. */
    public FieldGuess asNumbers() {
        return new FieldGuess(column, name, new Field(name, Field.Kind.NUMBER, Symbols.NONE), why, encode);
    }

    /** The sequences with these columns, in this order. */
    public static List<ObservationSequence> project(List<ObservationSequence> sequences, List<FieldGuess> kept) {
        double[] row = new double[kept.size()];
        return sequences.stream()
                .map(sequence -> {
                    ObservationSequence projected = new ObservationSequence(row.length);
                    for (int index = 0; index < sequence.length(); index++) {
                        for (int i = 0; i < row.length; i++) {
                            double value = sequence.value(index, kept.get(i).column);
                            row[i] = Double.isNaN(value)
                                    ? value
                                    : kept.get(i).encode.applyAsDouble(value);
                        }
                        projected.add(row, sequence.label(index), sequence.gap(index));
                    }
                    return projected;
                })
                .toList();
    }

    private record Looker(DataColumns data, List<ObservationSequence> sequences, int column) {
        private String name() {
            return data.fields().get(column).name();
        }

        private DoubleStream values() {
            return sequences.stream().flatMapToDouble(sequence -> sequence.values(column));
        }

        private FieldGuess as(Field.@Nullable Kind kind, String why) {
            return new FieldGuess(
                    column, name(), kind == null ? null : new Field(name(), kind, Symbols.NONE), why, value -> value);
        }

        FieldGuess guess(Field.@Nullable Kind wanted) {
            if (values().findAny().isEmpty()) {
                return as(null, "it is empty");
            }
            if (!data.fields().get(column).numeric()) {
                return text(wanted);
            }
            boolean counts = values().allMatch(value -> value >= 0 && value == Math.rint(value));
            boolean flags = counts && values().allMatch(value -> value <= 1);
            if ((wanted == Field.Kind.COUNT && !counts) || (wanted == Field.Kind.FLAG && !flags)) {
                throw new UserError("the column " + Text.quote(name()) + " has values that are not "
                        + (wanted == Field.Kind.COUNT ? "counts" : "0 or 1"));
            }
            if (wanted != null) {
                return wanted == Field.Kind.SYMBOL ? codes("as asked") : as(wanted, "as asked");
            }
            if (numbersTheRows()) {
                return as(null, "it only counts up, as row numbers or years do");
            }
            return flags ? as(Field.Kind.FLAG, "only 0 and 1") : counts ? whole() : as(Field.Kind.NUMBER, "numbers");
        }

        private FieldGuess text(Field.@Nullable Kind wanted) {
            List<String> symbols = data.symbols(column);
            if (wanted != null && wanted != Field.Kind.SYMBOL) {
                throw new UserError("the column " + Text.quote(name()) + " holds text, such as "
                        + Text.quote(symbols.get(0)) + ", so it can only be categorical");
            }
            if (symbols.size() > Limits.SYMBOLS
                    || symbols.stream().anyMatch(symbol -> symbol.length() > Limits.NAME_LENGTH)) {
                return as(null, "its values are too many or too long to be symbols");
            }
            if (wanted == null && symbols.size() > FEW_CODES && symbols.size() > 0.9 * values().count()) {
                return as(null, "hardly a value repeats, as with ids or dates");
            }
            return new FieldGuess(
                    column,
                    name(),
                    new Field(name(), Field.Kind.SYMBOL, new Symbols(symbols)),
                    symbols.size() + " symbols",
                    value -> value);
        }

        private boolean numbersTheRows() {
            double[] first = values().limit(SAMPLED).toArray();
            long rises = IntStream.range(1, first.length)
                    .filter(i -> first[i] > first[i - 1])
                    .count();
            return first.length > FEW_CODES && rises >= first.length - Math.min(sequences.size(), first.length / 20);
        }

        private FieldGuess whole() {
            double[] first = values().limit(SAMPLED).toArray();
            double greatest = values().max().orElseThrow();
            // Counts have a thin tail. Codes do not: the greatest is as usual as any.
            long atGreatest =
                    Arrays.stream(first).filter(value -> value == greatest).count();
            long distinct = values().distinct().limit(FEW_CODES + 1).count();
            boolean scale =
                    distinct > FEW_NEIGHBOURS && greatest - values().min().orElseThrow() < 2 * distinct;
            if (distinct > 1 && distinct <= FEW_CODES && !scale && atGreatest >= Math.max(10, 0.03 * first.length)) {
                return codes("a few whole numbers, which look like codes");
            }
            double[] steps = IntStream.range(1, first.length)
                    .filter(i -> first[i] + first[i - 1] > 0)
                    .mapToDouble(i -> Math.pow(first[i] - first[i - 1], 2) / (first[i] + first[i - 1]))
                    .sorted()
                    .toArray();
            double dispersion = steps.length == 0 ? 0 : steps[steps.length / 2];
            return dispersion >= LEAST_DISPERSED && dispersion <= MOST_DISPERSED
                    ? as(Field.Kind.COUNT, "whole numbers that vary as counts do")
                    : as(Field.Kind.NUMBER, "whole numbers that do not vary as counts do");
        }

        private FieldGuess codes(String why) {
            double[] codes = values().map(value -> value + 0)
                    .distinct()
                    .limit(Limits.SYMBOLS)
                    .sorted()
                    .toArray();
            return new FieldGuess(
                    column,
                    name(),
                    new Field(
                            name(),
                            Field.Kind.SYMBOL,
                            new Symbols(Arrays.stream(codes).mapToObj(Text::of).toList())),
                    why,
                    value -> Arrays.binarySearch(codes, value + 0) < 0
                            ? Double.NaN
                            : Arrays.binarySearch(codes, value + 0));
        }
    }
}
