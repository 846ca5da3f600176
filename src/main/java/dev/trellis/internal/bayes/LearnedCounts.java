package dev.trellis.internal.bayes;

import dev.trellis.classifier.Design;
import dev.trellis.event.Event;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.text.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The counts in a classifier's file. All slices have the same classes and time.
 *
 * @param origin for an export from a service, its lineage and the hash of the counts, which shows if they are edited
 */
public record LearnedCounts(
        List<StatisticsPage> slices, @Nullable String origin) {
    /** Null if nothing has been learned. */
    public static @Nullable LearnedCounts of(List<StatisticsPage> slices, @Nullable String lineage) {
        LearnedCounts plain = new LearnedCounts(slices, null);
        return plain.classes().isEmpty()
                ? null
                : lineage == null ? plain : new LearnedCounts(slices, plain.originIn(lineage));
    }

    public List<String> classes() {
        return slices.get(0).classes();
    }

    private String originIn(String lineage) {
        return lineage + "/" + hash();
    }

    public boolean isExportOf(String lineage) {
        return origin != null && origin.equals(originIn(lineage));
    }

    public String hash() {
        return counts().hash();
    }

    public Document document() {
        return new Document().with("origin", origin).withAll(counts());
    }

    private Document counts() {
        Map<String, Document> tables = new LinkedHashMap<>();
        for (StatisticsPage slice : slices) {
            Document table = new Document().with("symbols", slice.symbols());
            for (int measure = 0; measure < slice.measures().size(); measure++) {
                table.with(slice.measures().get(measure), slice.numbers()[measure]);
            }
            tables.put(slice.title(), table);
        }
        return new Document()
                .unless(Event.NO_TIME, "asOf", slices.get(0).asOf())
                .with("classes", classes())
                .with("tables", tables);
    }

    public static LearnedCounts read(Node node, Design design) {
        node.only("origin", "asOf", "classes", "tables");
        long asOf = node.find("asOf")
                .map(time -> time.whole(-Event.LAST_TIME, Event.LAST_TIME))
                .orElse(Event.NO_TIME);
        List<String> classes = node.get("classes").names(Limits.CLASSES * Limits.CLASSES);
        ClassifierStatistics shape = new ClassifierStatistics(design);
        Node tables = node.get("tables");
        for (String title : shape.titles()) {
            if (tables.find(title).isEmpty() && (title.equals("class") || title.startsWith("pair "))) {
                throw tables.fault("has no table " + Text.quote(title)
                        + ", which this method needs; remove learned and train again");
            }
        }
        List<StatisticsPage> slices = new ArrayList<>();
        tables.entries().forEach((title, table) -> {
            List<String> measures = title.startsWith("pair ") ? List.of("counts") : shape.measuresOf(title);
            if (measures == null) {
                throw table.fault("belongs to none of the model's features; remove it, or restore the feature");
            }
            slices.add(slice(title, table, asOf, classes, measures));
        });
        return new LearnedCounts(slices, node.find("origin").map(Node::text).orElse(null));
    }

    private static StatisticsPage slice(
            String title, Node table, long asOf, List<String> classes, List<String> measures) {
        table.only(Stream.concat(Stream.of("symbols"), measures.stream()).toArray(String[]::new));
        List<String> symbols =
                table.get("symbols").items().stream().map(Node::text).toList();
        double[][][] numbers = measures.stream()
                .map(measure -> table.get(measure)
                        .rows(
                                classes.size(),
                                "class",
                                row -> measure.equals("means")
                                        ? row.numbers(symbols.size(), "symbol", -Limits.NUMBER, Limits.NUMBER)
                                        : row.numbers(symbols.size(), "symbol", 0, 1e130)))
                .toArray(double[][][]::new);
        return new StatisticsPage(title, asOf, classes, symbols, measures, numbers);
    }
}
