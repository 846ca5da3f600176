package dev.trellis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.trellis.files.read.Decimal;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.FileOptions;
import dev.trellis.files.read.Refusals;
import dev.trellis.service.wire.TimeReader;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of every command that reads an event file. */
final class FileFlags {
    @Option(names = "--key-column", paramLabel = "HEADER", description = "The column of keys, if it is not called key.")
    @Nullable
    String key;

    @Option(
            names = "--time-column",
            paramLabel = "HEADER",
            description = "The column of times, if it is not called time.")
    @Nullable
    String time;

    @Option(names = "--id-column", paramLabel = "HEADER", description = "The column of ids, if it is not called id.")
    @Nullable
    String id;

    @Option(
            names = "--label-column",
            paramLabel = "HEADER",
            description = "The column of labels, if it is not called label.")
    @Nullable
    String label;

    @Option(
            names = "--column",
            paramLabel = "FIELD=HEADER",
            description = "The column of one of the model's fields, if it has another name.")
    Map<String, String> columns = new HashMap<>();

    @Option(
            names = {"--missing", "--ignore"},
            paramLabel = "FIELD",
            split = ",",
            description = "A field to go without.")
    Set<String> missing = new HashSet<>();

    @Option(
            names = "--time-format",
            paramLabel = "FORMAT",
            description =
                    "s, ms, us or ns since 1970; dmy or mdy for dates such as 1/2/2024; or a pattern such as yyyyMMdd.")
    @Nullable
    String timeFormat;

    @Option(names = "--time-zone", paramLabel = "ZONE", description = "The zone of times that name none. Default: UTC.")
    ZoneId zone = ZoneOffset.UTC;

    @Option(
            names = "--decimal",
            paramLabel = "point|comma",
            description = "The decimal mark, where the file does not show it.")
    @Nullable
    Decimal decimal;

    @Option(names = "--encoding", paramLabel = "NAME", description = "The file's encoding. Default: UTF-8.")
    Charset encoding = UTF_8;

    @Option(names = "--sort", description = "Put the rows in order of time first, in memory.")
    boolean sort;

    /** Lets the next file lack the column that --label-column names, as one that follows a training file may. */
    FileFlags withOptionalLabel(boolean optional) {
        if (optional) {
            missing.add("label");
        }
        return this;
    }

    private FileOptions options() {
        Map<String, String> headers = new HashMap<>(columns);
        Optional.ofNullable(key).ifPresent(header -> headers.put("key", header));
        Optional.ofNullable(time).ifPresent(header -> headers.put("time", header));
        Optional.ofNullable(id).ifPresent(header -> headers.put("id", header));
        Optional.ofNullable(label).ifPresent(header -> headers.put("label", header));
        return new FileOptions(
                headers,
                missing,
                encoding,
                decimal,
                new TimeReader.Settings(timeFormat, zone, "--time-format", true),
                sort);
    }

    /** Runs an action on an event file, and returns the exit status: 1 if any row was refused. */
    int read(Terminal terminal, Path file, EventFile.Needs needs, Consumer<EventFile> action) {
        Refusals refusals = new Refusals(terminal.err());
        return terminal.reading(file, (in, name) -> {
            try {
                action.accept(new EventFile(in, name, options(), needs, refusals));
            } finally {
                refusals.flush();
            }
            return refusals.count() == 0 ? 0 : 1;
        });
    }
}
