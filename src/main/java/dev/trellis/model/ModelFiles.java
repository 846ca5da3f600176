package dev.trellis.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.UserError;
import dev.trellis.internal.Limits;
import dev.trellis.internal.format.Gzip;
import dev.trellis.internal.format.Node;
import dev.trellis.internal.format.NodeParser;
import dev.trellis.internal.format.OutputFile;
import dev.trellis.internal.text.Text;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.zip.GZIPOutputStream;

/** Reads and writes model files. Every fault is a {@link UserError} that names the file, the place and the cause. */
public final class ModelFiles {
    private static final Map<String, Function<Node, Definition>> KINDS = new TreeMap<>(Map.of(
            HmmDefinition.KIND,
            HmmDefinition::read,
            ClassifierDefinition.KIND,
            ClassifierDefinition::read,
            NetworkDefinition.KIND,
            NetworkFormat::read,
            IsingDefinition.KIND,
            IsingDefinition::read));

    private ModelFiles() {}

    /** Whether a file's ending is that of a model file. */
    public static boolean isModelFile(Path file) {
        return Text.fold(String.valueOf(file.getFileName())).matches("[^.].*\\.(json|ya?ml|bif|uai)(\\.gz)?");
    }

    public static Model read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            if (Files.size(file) > Limits.MODEL_BYTES) {
                throw new UserError(
                        file + ": larger than the limit of " + (Limits.MODEL_BYTES >> 20) + " MiB for a model");
            }
            return read(in, file.toString());
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    /** Reads a model in the format that the name's ending stands for; YAML, which includes JSON, if none does. It may be gzipped. */
    public static Model read(InputStream stream, String name) throws IOException {
        InputStream in = Gzip.unpack(stream, Limits.MODEL_BYTES);
        String lower = Text.fold(Gzip.plainName(name));
        if (lower.endsWith(".bif") || lower.endsWith(".uai")) {
            Tokens tokens = new Tokens(in, name);
            return Model.of(
                    Model.nameAfter(Path.of(name)),
                    lower.endsWith(".bif") ? BifFormat.read(tokens) : UaiFormat.read(tokens));
        }
        Node root = NodeParser.read(in, name);
        Node modelName = root.get("name");
        if (!Model.isName(modelName.text())) {
            throw modelName.fault("a model's name is up to 128 letters, digits, spaces, dots, hyphens and underscores");
        }
        String kind = root.get("kind").oneOf(KINDS.keySet().toArray(String[]::new));
        return Model.of(modelName.text(), requireNonNull(KINDS.get(kind)).apply(root));
    }

    /** Reads a model from YAML or JSON text. */
    public static Model parse(String text) {
        return parse(text, "model");
    }

    /** Reads a model from JSON text, faster than {@link #parse} would. */
    public static Model parseJson(String text) {
        return parse(text, "model.json");
    }

    private static Model parse(String text, String name) {
        try {
            return read(new ByteArrayInputStream(text.getBytes(UTF_8)), name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Writes JSON or YAML by the file's ending, gzipped if {@code .gz} follows. An existing file is replaced whole or not at
     * all, and keeps its permissions.
     */
    public static void write(Model model, Path file) {
        String plainName = Gzip.plainName(file.toString());
        boolean json = Text.fold(plainName).endsWith(".json");
        OutputFile.write(file, out -> {
            try (OutputStream bytes = plainName.equals(file.toString()) ? out : new GZIPOutputStream(out)) {
                if (json) {
                    model.document().writeJson(bytes, true);
                } else {
                    model.document().writeYaml(bytes);
                }
            }
        });
    }
}
