package dev.trellis.internal.train;

import dev.trellis.event.UserError;
import dev.trellis.hmm.ObservationSequence;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.hmm.Dynamics;
import dev.trellis.internal.hmm.SequenceBuilder;
import dev.trellis.internal.input.DerivedInput;
import dev.trellis.internal.input.RowLayout;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that a model may be learned from: the data's own, and derived inputs in place of those that they come from. */
public final class DataColumns {
    /** A counter rises so many times as often as it is reset. */
    private static final int RISES_A_RESET = 10;

    /** A column wanders if its changes over so many events are about as large as a random walk's. */
    private static final int LAG = 100;

    private final TrainingData data;
    private final List<DerivedInput> inputs = new ArrayList<>();
    private final List<Field> fields = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private final List<ObservationSequence> sequences;
    private final Timing timing;

    public DataColumns(TrainingData data, TrainingOptions options) {
        this.data = data;
        List<TrainingData.Series> series = data.series();
        timing = options.plain ? Timing.NONE : Timing.of(series);
        inputs.addAll(DerivedInput.readAll(Node.of(options.inputs, "--input")));
        requireSources();
        if (!options.plain) {
            IntStream.range(0, data.fields().size())
                    .filter(column -> isFree(data.fields().get(column), options))
                    .forEach(column -> inspect(column, series));
        }
        data.fields().stream()
                .filter(field ->
                        !isInput(field.name()) && (!isSource(field.name()) || options.types.containsKey(field.name())))
                .forEach(fields::add);
        inputs.forEach(input -> fields.add(new Field(input.name(), Field.Kind.NUMBER, Symbols.NONE)));
        sequences = derive(series);
    }

    private void requireSources() {
        List<String> numbers = new ArrayList<>(
                Field.names(data.fields().stream().filter(Field::numeric).toList()));
        for (DerivedInput input : inputs) {
            if (!numbers.contains(input.from()) && !input.from().equals(DerivedInput.TIME)) {
                throw new UserError("--input names " + Text.quote(input.from()) + ", but the columns of numbers are "
                        + Text.list(numbers));
            }
            numbers.add(input.name());
        }
    }

    private boolean isInput(String name) {
        return inputs.stream().anyMatch(input -> input.name().equals(name));
    }

    private boolean isSource(String name) {
        return inputs.stream().anyMatch(input -> input.from().equals(name));
    }

    private boolean isFree(Field field, TrainingOptions options) {
        return field.numeric()
                && !isInput(field.name())
                && !isSource(field.name())
                && !options.types.containsKey(field.name());
    }

    /** Between irregular events a counter's increase mostly tells how long the gap was, so there it becomes a rate. */
    private void inspect(int column, List<TrainingData.Series> series) {
        String name = data.fields().get(column).name();
        List<double[]> values = series.stream()
                .map(one -> one.events().values(column).toArray())
                .toList();
        if (isCounter(values)) {
            String step = timing.meanGap() > 0 ? "rate" : "increase";
            inputs.addAll(DerivedInput.readAll(Node.of(
                    new Document().with(name, new Document().with("from", name).with("apply", step)), name)));
            notes.add(Text.quote(name) + " only rises, as a counter does, so the model reads its " + step + ". --type "
                    + name + "=gaussian takes it as it is");
        } else if (wanders(values)) {
            notes.add(Text.quote(name)
                    + " wanders as prices do, so its level may say little about a state. To read its changes, add --input change="
                    + name + ":"
                    + (values.stream().flatMapToDouble(Arrays::stream).allMatch(value -> value > 0)
                            ? "log,difference"
                            : "difference"));
        }
    }

    private static DoubleStream changes(List<double[]> values, int lag) {
        return values.stream()
                .flatMapToDouble(own -> IntStream.range(lag, own.length).mapToDouble(i -> own[i] - own[i - lag]));
    }

    /** One that nearly always rises by the same amount only numbers the rows. */
    private static boolean isCounter(List<double[]> values) {
        long all = changes(values, 1).count();
        long rises = changes(values, 1).filter(change -> change > 0).count();
        double first =
                changes(values, 1).filter(change -> change > 0).findFirst().orElse(0);
        return rises
                        > RISES_A_RESET
                                * (1
                                        + changes(values, 1)
                                                .filter(change -> change < 0)
                                                .count())
                && changes(values, 1)
                                .filter(change -> Math.abs(change / first - 1) < 0.01)
                                .count()
                        < 0.9 * all
                && values.stream().flatMapToDouble(Arrays::stream).allMatch(value -> value >= 0);
    }

    private static boolean wanders(List<double[]> values) {
        double near =
                changes(values, 1).map(change -> change * change).average().orElse(0);
        return changes(values, LAG).count() >= 2 * LAG
                && changes(values, LAG).map(change -> change * change).average().orElse(0) > 0.4 * LAG * near
                && changes(values, 1).filter(change -> change < 0).count()
                        > changes(values, 1).count() / 4;
    }

    /** The rows of these columns, with the gaps between events that have times. */
    private List<ObservationSequence> derive(List<TrainingData.Series> all) {
        if (inputs.isEmpty() && timing.step() == 0 && timing.meanGap() == 0) {
            return all.stream().map(TrainingData.Series::events).toList();
        }
        RowLayout layout = new RowLayout(Field.all(Field.names(fields), Field.Kind.NUMBER), inputs);
        int[] columns = Field.names(layout.fields()).stream()
                .mapToInt(Field.names(data.fields())::indexOf)
                .toArray();
        Dynamics clock = Dynamics.of(new double[][] {{1}}).withStep(Math.max(1, timing.step()));
        return all.stream()
                .map(series -> series.through(
                        new SequenceBuilder(layout, clock),
                        index -> Arrays.stream(columns)
                                .mapToDouble(column -> series.events().value(index, column))
                                .toArray()))
                .toList();
    }

    public List<Field> fields() {
        return fields;
    }

    /** A text column's symbols, in order of number. */
    List<String> symbols(int column) {
        return data.symbols(data.fields().indexOf(fields.get(column)));
    }

    /** The type that an input's last step gives it, or null if its values must tell. */
    @Nullable
    String impliedType(String name) {
        return inputs.stream()
                .filter(input -> input.name().equals(name) && !input.steps().isEmpty())
                .flatMap(input -> Stream.ofNullable(
                        switch (input.steps().get(input.steps().size() - 1).kind()) {
                            case BINS, WEEKDAY -> "categorical";
                            case HOUR -> "vonMises";
                            default -> null;
                        }))
                .findFirst()
                .orElse(null);
    }

    public List<ObservationSequence> sequences() {
        return sequences;
    }

    public List<DerivedInput> inputs() {
        return List.copyOf(inputs);
    }

    public Timing timing() {
        return timing;
    }

    /** What was seen in the columns, for the user. */
    public List<String> notes() {
        return notes;
    }
}
