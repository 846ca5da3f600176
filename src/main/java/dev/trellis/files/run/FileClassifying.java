package dev.trellis.files.run;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.engine.event.Result;
import dev.trellis.event.Distribution;
import dev.trellis.event.Event;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.EventRow;
import dev.trellis.internal.codec.Packer;
import dev.trellis.internal.field.Symbols;
import dev.trellis.internal.text.Text;
import dev.trellis.model.ClassifierDefinition;
import dev.trellis.model.Model;
import it.unimi.dsi.fastutil.objects.Object2LongOpenHashMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Classifies a file's rows, learning each label after its prediction. The rows are written at the end, because the
 * header lists every class and the last row may bring a new one.
 */
public final class FileClassifying implements AutoCloseable {
    private final LocalRun run;
    private final Spool spool = new Spool();
    private final ClassifierQuality quality = new ClassifierQuality();
    private final Object2LongOpenHashMap<String> indexes = new Object2LongOpenHashMap<>();
    private final Packer packer = new Packer();
    private final boolean explain;
    private final Map<String, Map<String, Double>> costs;

    /** Each list of classes that there has been. It only ever grows. */
    private final List<List<String>> classLists = new ArrayList<>(List.of(List.of()));

    private final Set<String> classes = new TreeSet<>();
    private @Nullable Result last;

    public FileClassifying(Model model) {
        ClassifierDefinition definition = model.as(ClassifierDefinition.class, ClassifierDefinition.KIND);
        explain = definition.design().explain();
        costs = definition.design().costs();
        definition.slices().stream().limit(1).forEach(page -> classes.addAll(page.classes()));
        run = new LocalRun(model, model.name(), result -> last = result);
    }

    /** Learns a file's labelled rows, and returns how many there were. */
    public long train(EventFile file) {
        LongAdder learned = new LongAdder();
        file.forEach(row -> {
            if (row.event().label() != null && observe(file, row) != null) {
                learned.increment();
            }
        });
        return learned.sum();
    }

    /** The event is passed without its id, so that it is not kept for a label that cannot come. */
    private Result.@Nullable Classification observe(EventFile file, EventRow row) {
        Event event = row.event();
        run.observe(
                row.key(),
                event.id() == null ? event : new Event(event.time(), null, event.label(), event.values()),
                row.line());
        if (last instanceof Result.Rejection rejection) {
            file.refuse(row.line(), rejection.message());
            return null;
        }
        if (event.label() != null) {
            classes.add(event.label());
        }
        return (Result.Classification) last;
    }

    /** Classifies a file's rows, and returns how well that went for those with labels. */
    public ClassifierQuality.Report classify(EventFile file, Function<List<String>, RowWriter> output) {
        file.forEach(row -> {
            Result.Classification result = observe(file, row);
            if (result != null) {
                keep(row.key(), result);
            }
        });
        List<String> all = List.copyOf(classes);
        noteDoubts(file, all);
        List<int[]> places = classLists.stream()
                .map(names -> names.stream().mapToInt(all::indexOf).toArray())
                .toList();
        RowWriter out = output.apply(Stream.of(
                        Stream.of("key", "index", "class"),
                        all.stream().map(name -> "p:" + name),
                        Stream.of("explanation").filter(column -> explain))
                .flatMap(names -> names)
                .toList());
        for (; !spool.isEmpty(); spool.removeFirst()) {
            out.write(
                    cells(spool.buffer(spool.first()).duplicate().position(Spool.offset(spool.first())), all, places));
        }
        out.flush();
        return quality.report();
    }

    private void noteDoubts(EventFile file, List<String> all) {
        if (all.isEmpty()) {
            file.note(
                    "the model knows no class, and no row has a label to learn from; name their column with --label-column");
            return;
        }
        List<String> doubtful = new Symbols(all).doubtful();
        if (!doubtful.isEmpty()) {
            file.note("each of these labels is a class of its own: " + Text.list(doubtful)
                    + ". An empty cell is no label");
        }
        List<String> strangers = costs.entrySet().stream()
                .flatMap(row -> Stream.concat(Stream.of(row.getKey()), row.getValue().keySet().stream()))
                .filter(name -> !classes.contains(name))
                .distinct()
                .sorted()
                .toList();
        if (!strangers.isEmpty()) {
            file.note("the model's costs name " + Text.list(strangers) + ", but the classes are " + Text.list(all));
        }
    }

    private void keep(String key, Result.Classification result) {
        Distribution probabilities = result.probabilities();
        if (probabilities.names().size()
                != classLists.get(classLists.size() - 1).size()) {
            classLists.add(probabilities.names());
        }
        if (result.label() != null) {
            quality.add(result.predicted(), result.label(), probabilities.of(result.label()));
        }
        packer.clear()
                .putText(key)
                .putLong(indexes.addTo(key, 1))
                .putOptionalText(describe(result.explanation()))
                .putInt(classLists.size() - 1)
                .putInt(result.predicted() == null ? -1 : probabilities.names().indexOf(result.predicted()))
                .putDoubles(probabilities.values(), probabilities.values().length);
        long slot = spool.add(packer.size());
        spool.buffer(slot).put(Spool.offset(slot), packer.written(), 0, packer.size());
    }

    private static @Nullable String describe(@Nullable Distribution weights) {
        return weights == null
                ? null
                : weights.names().stream()
                        .map(field -> String.format(Locale.ROOT, "%s %+.3g", field, weights.of(field)))
                        .collect(Collectors.joining("; "));
    }

    private @Nullable Object[] cells(ByteBuffer in, List<String> all, List<int[]> places) {
        @Nullable Object[] cells = new Object[3 + all.size() + (explain ? 1 : 0)];
        cells[0] = Packer.text(in);
        cells[1] = in.getLong();
        String explanation = Packer.optionalText(in);
        int[] place = places.get(in.getInt());
        int predicted = in.getInt();
        if (predicted >= 0) {
            cells[2] = all.get(place[predicted]);
            Arrays.fill(cells, 3, 3 + all.size(), 0.0);
            for (int column : place) {
                cells[3 + column] = in.getDouble();
            }
        }
        if (explain) {
            cells[cells.length - 1] = explanation;
        }
        return cells;
    }

    public Model learned() {
        return run.learned();
    }

    @Override
    public void close() {
        run.close();
        spool.close();
    }
}
