package dev.trellis.model;

import dev.trellis.event.UserError;
import dev.trellis.hmm.Hmm;
import dev.trellis.internal.Internal;
import dev.trellis.internal.format.Document;
import dev.trellis.internal.format.Gzip;
import java.nio.file.Path;
import java.util.regex.Pattern;

/**
 * A valid model.
 *
 * @param version a hash of its content, whatever the layout of the file
 */
public record Model(String name, String version, Definition definition) {
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_. -]{0,127}");

    public static Model of(String name, Definition definition) {
        return new Model(name, document(name, definition).hash(), definition);
    }

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    /** A valid name made from a file's. */
    public static String nameAfter(Path file) {
        String stem = Gzip.plainName(String.valueOf(file.getFileName()))
                .replaceFirst("\\.[^.]*$", "")
                .replaceAll("[^\\p{L}\\p{M}\\p{N}_.-]", "-");
        return isName(stem) ? stem : "model";
    }

    private static Document document(String name, Definition definition) {
        return new Document().with("name", name).with("kind", definition.kind()).withAll(definition.document());
    }

    @Internal
    public Document document() {
        return document(name, definition);
    }

    /**
     * The definition, which must be of the given kind.
     *
     * @throws UserError if it is not
     */
    public <D extends Definition> D as(Class<D> type, String kind) {
        if (!type.isInstance(definition)) {
            throw new UserError(
                    "the model " + name + " is of kind " + definition.kind() + ", but this needs kind " + kind);
        }
        return type.cast(definition);
    }

    public Hmm hmm() {
        return as(HmmDefinition.class, HmmDefinition.KIND).hmm();
    }
}
