package dev.trellis.cli;

import dev.trellis.engine.classify.ClassifierQuality;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.run.FileClassifying;
import dev.trellis.model.Model;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis classify}. */
@Command(
        description = "Classifies a file's rows, without a broker. A row with a label is classified, and then learned.",
        footer = "%nExample:%n  trellis classify examples/payments.yaml examples/payments.csv -o learned.yaml")
final class ClassifyCommand implements Action {
    private static final int LARGEST_TABLE = 30;

    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "MODEL", description = "A classifier's file.")
    Path modelFile;

    @Parameters(index = "1", paramLabel = "EVENTS", description = "CSV or JSON Lines; - is standard input.")
    Path events;

    @Option(names = "--train", paramLabel = "FILE", description = "Learn this file's labelled rows first.")
    @Nullable
    Path train;

    @Option(
            names = "-o",
            paramLabel = "MODEL",
            description = "Write the model with what it has learned, as JSON or YAML by the ending.")
    @Nullable
    Path learned;

    @Mixin
    OutputFlag output;

    @Mixin
    FileFlags file;

    @Override
    public int run(Terminal terminal) {
        Usage.require(
                spec,
                learned == null || !Terminal.isStandard(learned),
                "-o needs a file, because the rows go to standard output");
        Usage.requireApart(spec, learned, events, train);
        Model model = terminal.readModel(modelFile);
        EventFile.Needs needs = EventFile.Needs.of(model.definition());
        try (FileClassifying classifying = new FileClassifying(model)) {
            int status = train == null
                    ? 0
                    : file.read(terminal, train, needs, opened -> {
                        if (classifying.train(opened) == 0) {
                            throw new UserError(opened.name()
                                    + ": no row has a label to learn from; name their column with --label-column");
                        }
                    });
            status |= file.withOptionalLabel(train != null)
                    .read(
                            terminal,
                            events,
                            needs,
                            opened -> report(classifying.classify(opened, output.to(terminal.out())), terminal.err()));
            if (learned != null) {
                terminal.writeModel(classifying.learned(), learned);
            }
            return status;
        }
    }

    private static void report(ClassifierQuality.Report report, PrintWriter err) {
        if (report.judged() == 0) {
            return;
        }
        err.printf(
                Locale.ROOT,
                "Accuracy %.4f on %d labelled rows (majority class %.4f, repeating the last label %.4f); log loss %.4f%n",
                report.accuracy(),
                report.judged(),
                report.majority(),
                report.repeatLast(),
                report.logLoss());
        List<String> predicted = report.confusion().values().stream()
                .flatMap(row -> row.keySet().stream())
                .distinct()
                .sorted()
                .toList();
        if (predicted.size() <= LARGEST_TABLE) {
            List<List<String>> rows = new ArrayList<>();
            rows.add(Stream.concat(
                            Stream.of("label \\ class"),
                            predicted.stream().map(name -> name.isEmpty() ? "(none)" : name))
                    .toList());
            report.confusion()
                    .forEach((label, counts) -> rows.add(Stream.concat(
                                    Stream.of(label),
                                    predicted.stream()
                                            .map(name -> counts.getOrDefault(name, 0L)
                                                    .toString()))
                            .toList()));
            TextTable.print(rows, err);
        }
    }
}
