package dev.trellis.model;

import dev.trellis.classifier.Design;
import dev.trellis.classifier.Knowledge;
import dev.trellis.classifier.Slice;
import dev.trellis.event.Event;
import dev.trellis.event.Limits;
import dev.trellis.event.Text;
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
public record Learned(List<Slice> slices, @Nullable String origin) {
    /** Null if nothing has been learned. */
    static @Nullable Learned of(List<Slice> slices, @Nullable String lineage) {
        Learned plain = new Learned(slices, null);
        return plain.classes().isEmpty()
                ? null
                : lineage == null ? plain : new Learned(slices, plain.originIn(lineage));
    }

    public List<String> classes() {
        return slices.get(0).classes();
    }

    private String originIn(String lineage) {
        return lineage + "/" + hash();
    }

    boolean isExportOf(String lineage) {
        return origin != null && origin.equals(originIn(lineage));
    }

    String hash() {
        return counts().hash();
    }

    Document document() {
        return new Document().with("origin", origin).withAll(counts());
    }

    private Document counts() {
        Map<String, Document> tables = new LinkedHashMap<>();
        for (Slice slice : slices) {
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

    static Learned read(Node node, Design design) {
        node.only("origin", "asOf", "classes", "tables");
        long asOf = node.find("asOf")
                .map(time -> time.whole(-Event.LAST_TIME, Event.LAST_TIME))
                .orElse(Event.NO_TIME);
        List<String> classes = node.get("classes").names(Limits.CLASSES * Limits.CLASSES);
        Knowledge shape = new Knowledge(design);
        Node tables = node.get("tables");
        for (String title : shape.titles()) {
            if (tables.find(title).isEmpty() && (title.equals("class") || title.startsWith("pair "))) {
                throw tables.fault("has no table " + Text.quote(title)
                        + ", which this method needs; remove learned and train again");
            }
        }
        List<Slice> slices = new ArrayList<>();
        tables.entries().forEach((title, table) -> {
            List<String> measures = title.startsWith("pair ") ? List.of("counts") : shape.measuresOf(title);
            if (measures == null) {
                throw table.fault("belongs to none of the model's features; remove it, or restore the feature");
            }
            slices.add(slice(title, table, asOf, classes, measures));
        });
        return new Learned(slices, node.find("origin").map(Node::text).orElse(null));
    }

    private static Slice slice(String title, Node table, long asOf, List<String> classes, List<String> measures) {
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
        return new Slice(title, asOf, classes, symbols, measures, numbers);
    }
}
