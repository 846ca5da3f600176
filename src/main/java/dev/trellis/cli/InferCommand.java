package dev.trellis.cli;

import dev.trellis.files.read.EventFile;
import dev.trellis.files.run.FileInference;
import dev.trellis.model.Definition;
import dev.trellis.model.IsingDefinition;
import dev.trellis.model.Model;
import dev.trellis.model.NetworkDefinition;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code trellis infer}. */
@Command(
        description =
                "Takes each row as evidence for a network, without a broker, and prints what it implies as a JSON line.",
        footer = "%nExample:%n  trellis infer examples/pump-faults.yaml examples/pump-alarms.csv")
final class InferCommand implements Action {
    @Parameters(index = "0", paramLabel = "NETWORK", description = "A network's file: JSON, YAML, BIF or UAI.")
    Path modelFile;

    @Parameters(
            index = "1",
            paramLabel = "EVENTS",
            description = "CSV or JSON Lines, with a column for each observed variable; - is standard input.")
    Path events;

    @Mixin
    QueryFlags query;

    @Mixin
    FileFlags file;

    @Override
    public int run(Terminal terminal) {
        Model model = query.applyTo(terminal.readModel(modelFile));
        Definition definition = model.definition() instanceof IsingDefinition frames
                ? frames
                : model.as(NetworkDefinition.class, NetworkDefinition.KIND);
        return file.read(
                terminal,
                events,
                EventFile.Needs.of(definition),
                opened -> FileInference.run(model, opened, terminal.out()));
    }
}
