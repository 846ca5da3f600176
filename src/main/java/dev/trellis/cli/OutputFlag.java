package dev.trellis.cli;

import dev.trellis.files.run.RowWriter;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Option;

/** The flag of every command that writes CSV. */
final class OutputFlag {
    @Option(names = "--output", paramLabel = "csv|jsonl", description = "The format of the rows. Default: csv.")
    RowWriter.Style style = RowWriter.Style.CSV;

    Function<List<String>, RowWriter> to(OutputStream out) {
        return header -> style.open(out, header);
    }
}
