package dev.trellis.cli;

import dev.trellis.files.read.EventFile;
import dev.trellis.files.run.FileDecoding;
import dev.trellis.files.run.FileResults;
import dev.trellis.files.run.RowWriter;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis decode}. */
@Command(
        description = "Decodes a file's sequences, without a broker: a row for each event, in input order.",
        footer = "%nExample:%n  trellis decode examples/nile.yaml examples/nile.csv")
final class DecodeCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "MODEL", description = "An HMM's file.")
    Path modelFile;

    @Parameters(index = "1", paramLabel = "EVENTS", description = "CSV or JSON Lines; - is standard input.")
    Path events;

    @Option(names = "--smooth", description = "Add each state's probability given the whole sequence.")
    boolean smooth;

    @Option(
            names = "--results",
            paramLabel = "beliefs|changes|decoded|alerts",
            description = "In place of the rows, print what the service would publish on that topic, as JSON lines.")
    FileResults.@Nullable Topic results;

    @Mixin
    OutputFlag output;

    @Mixin
    FileFlags file;

    @Override
    public int run(Terminal terminal) {
        Usage.require(spec, results == null || !smooth, "--smooth adds columns to the rows, which --results replaces");
        Usage.require(
                spec,
                results == null
                        || output.style == RowWriter.Style.JSONL
                        || !spec.commandLine().getParseResult().hasMatchedOption("--output"),
                "--results prints JSON lines, not CSV");
        Model model = terminal.readModel(modelFile);
        EventFile.Needs needs = EventFile.Needs.of(model.as(HmmDefinition.class, HmmDefinition.KIND));
        return file.read(terminal, events, needs, opened -> {
            if (results == null) {
                writeRows(model, opened, terminal);
            } else {
                FileResults.run(model, opened, results, terminal.out());
            }
        });
    }

    private void writeRows(Model model, EventFile opened, Terminal terminal) {
        try (FileDecoding decoding = new FileDecoding(model, opened, smooth, output.to(terminal.out()))) {
            FileDecoding.Score score = decoding.run();
            if (score.labelled() > 0) {
                terminal.err()
                        .printf(
                                Locale.ROOT,
                                "Accuracy %.4f: %d of %d labelled events%n",
                                (double) score.right() / score.labelled(),
                                score.right(),
                                score.labelled());
            }
        }
    }
}
