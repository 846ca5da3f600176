package dev.trellis.cli;

import dev.trellis.model.Definition;

import dev.trellis.event.BadEvent;
import dev.trellis.event.Limits;
import dev.trellis.files.EventFile;
import dev.trellis.streams.Cluster;
import dev.trellis.streams.ModelStore;
import dev.trellis.streams.Sender;
import dev.trellis.wire.Channel;
import dev.trellis.wire.Format;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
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
        return kafka.with(terminal, cluster -> {
            try (ModelStore store = ModelStore.open(cluster)) {
                Definition definition = store.get(model).definition();
                batch = Math.min(batch, definition.mostRows());
                return file.read(terminal, events, EventFile.Needs.of(definition),
                        opened -> send(opened, cluster, terminal));
            }
        });
    }

    private void send(EventFile opened, Cluster cluster, Terminal terminal) {
        String fileKey = Terminal.isStandard(events) ? "stdin" : String.valueOf(events.getFileName());
        Set<String> keys = new LinkedHashSet<>();
        LongAdder sent = new LongAdder();
        try (Sender sender = new Sender(cluster, model, format, batch)) {
            opened.forEach(row -> {
                String key = row.key().isEmpty() ? fileKey : row.key();
                try {
                    sender.send(key, row.event());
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
        terminal.err().println("Sent " + sent + " events to " + cluster.topics().of(Channel.OBSERVATIONS));
    }
}
