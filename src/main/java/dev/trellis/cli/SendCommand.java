package dev.trellis.cli;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Event;
import dev.trellis.event.Reason;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventFile;
import dev.trellis.internal.Limits;
import dev.trellis.model.Definition;
import dev.trellis.service.client.Sender;
import dev.trellis.service.cluster.Cluster;
import dev.trellis.service.models.ModelStore;
import dev.trellis.service.wire.Channel;
import dev.trellis.service.wire.Format;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis send}. */
@Command(
        description = "Publishes a file's events to the service.",
        footer = "%nExample:%n  trellis send nile examples/nile.csv --end")
final class SendCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(index = "0", paramLabel = "MODEL_NAME", description = "The name of a published model.")
    String model;

    @Parameters(
            index = "1",
            paramLabel = "EVENTS",
            description = "CSV or JSON Lines; - is standard input. Rows without a key get the file's name.")
    Path events;

    @Option(names = "--end", description = "Close each key's sequence after its last row.")
    boolean end;

    @Option(names = "--labels", description = "The rows are late labels: key, id and label.")
    boolean labels;

    @Option(
            names = "--key",
            paramLabel = "KEY",
            description = "The key of rows that have none. Default: the file's name.")
    @Nullable
    String sharedKey;

    @Option(names = "--batch", paramLabel = "N", description = "Put up to N of a key's rows in one record.")
    int batch = 1;

    @Option(names = "--format", paramLabel = "avro|json", description = "The encoding of the records. Default: avro.")
    Format format = Format.AVRO;

    @Mixin
    FileFlags file;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) {
        Usage.requireRange(spec, "--batch", batch, 1, Limits.BATCH_ROWS);
        Usage.require(spec, !labels || !end, "--labels and --end do not go together");
        return kafka.with(terminal, cluster -> {
            try (ModelStore store = ModelStore.open(cluster)) {
                Definition definition = store.get(model).definition();
                batch = Math.min(batch, definition.mostRows());
                return file.read(
                        terminal,
                        events,
                        labels
                                ? new EventFile.Needs(List.of(), true, false, false, false)
                                : EventFile.Needs.of(definition),
                        opened -> send(opened, cluster, terminal));
            }
        });
    }

    private void send(EventFile opened, Cluster cluster, Terminal terminal) {
        String fileKey = sharedKey != null
                ? sharedKey
                : Terminal.isStandard(events) ? "stdin" : String.valueOf(events.getFileName());
        Set<String> keys = new LinkedHashSet<>();
        LongAdder sent = new LongAdder();
        try (Sender sender = new Sender(cluster, model, format, batch)) {
            opened.forEach(row -> {
                String key = row.key().isEmpty() ? fileKey : row.key();
                try {
                    send(sender, key, row.event(), row.key().isEmpty() && sharedKey == null);
                    sent.increment();
                } catch (BadEvent bad) {
                    opened.refuse(row.line(), bad.getMessage());
                }
                if (end) {
                    keys.add(key);
                }
            });
            keys.forEach(sender::end);
            sender.flush();
        }
        terminal.err()
                .println("Sent " + sent + (labels ? " labels to " : " events to ")
                        + cluster.topics().of(labels ? Channel.LABELS : Channel.OBSERVATIONS));
    }

    private void send(Sender sender, String key, Event event, boolean keyedByFile) {
        if (!labels) {
            sender.send(key, event);
        } else if (keyedByFile) {
            throw new UserError(
                    "a label must have its event's key. Add a key column, or give --key: events from a file without keys have that file's name");
        } else if (event.id() != null && event.label() != null) {
            sender.label(key, event.id(), event.label());
        } else {
            throw new BadEvent(Reason.UNREADABLE, "a late label needs an id and a label");
        }
    }
}
