package dev.trellis.model;

import dev.trellis.graph.Bitmap;
import dev.trellis.graph.Ising;
import dev.trellis.internal.Internal;
import dev.trellis.internal.field.Field;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Node;
import java.util.List;
import java.util.stream.Stream;

/**
 * A model of the kind ising.
 *
 * @param exact whether frames are restored by a minimum cut, and not by iterated conditional modes
 */
public record IsingDefinition(Ising ising, boolean exact) implements Definition {
    public static final String KIND = "ising";
    public static final Ising USUAL = new Ising(1, 2.1, 0);
    public static final double STRONGEST = 1e9;

    static IsingDefinition read(Node root) {
        root.only("name", "kind", "beta", "eta", "h", "method");
        return new IsingDefinition(
                new Ising(
                        root.find("beta").map(node -> node.number(0, STRONGEST)).orElse(USUAL.beta()),
                        root.find("eta").map(node -> node.number(0, STRONGEST)).orElse(USUAL.eta()),
                        root.find("h")
                                .map(node -> node.number(-STRONGEST, STRONGEST))
                                .orElse(USUAL.h())),
                root.find("method")
                        .map(node -> node.oneOf("cut", "icm"))
                        .orElse("cut")
                        .equals("cut"));
    }

    public Bitmap restore(Bitmap noisy) {
        return exact ? ising.cut(noisy) : ising.modes(noisy);
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    @Internal
    public List<Field> fields() {
        return Stream.of(
                        Field.all(List.of("width", "height"), Field.Kind.COUNT),
                        Field.all(List.of("pixels"), Field.Kind.TEXT))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    @Internal
    public Document document() {
        return new Document()
                .with("beta", ising.beta())
                .with("eta", ising.eta())
                .with("h", ising.h())
                .with("method", exact ? null : "icm");
    }

    @Override
    public String summary() {
        return "restores frames by " + (exact ? "a minimum cut" : "iterated conditional modes");
    }
}
