package dev.trellis.cli;

import dev.trellis.files.read.EventFile;
import dev.trellis.files.run.FileDecoding;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code trellis decode}. */
@Command(
        description = "Decodes a file's sequences, without a broker: a row for each event, in input order.",
        footer = "%nExample:%n  trellis decode examples/nile.yaml examples/nile.csv")
final class DecodeCommand implements Action {
    @Parameters(index = "0", paramLabel = "MODEL", description = "An HMM's file.")
    Path modelFile;

    @Parameters(index = "1", paramLabel = "EVENTS", description = "CSV or JSON Lines; - is standard input.")
    Path events;

    @Option(names = "--smooth", description = "Add each state's probability given the whole sequence.")
    boolean smooth;

    @Mixin
    OutputFlag output;

    @Mixin
    FileFlags file;

    @Override
    public int run(Terminal terminal) {
        Model model = terminal.readModel(modelFile);
        return file.read(
                terminal, events, EventFile.Needs.of(model.as(HmmDefinition.class, HmmDefinition.KIND)), opened -> {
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
                });
    }
}
