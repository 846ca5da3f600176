package dev.trellis.cli;

import dev.trellis.demo.RateLimiter;
import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.files.run.RowWriter;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.Simulator;
import dev.trellis.internal.Limits;
import dev.trellis.internal.field.Field;
import dev.trellis.model.Model;
import dev.trellis.service.client.Sender;
import dev.trellis.service.wire.Format;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis simulate}. */
@Command(
        description =
                "Draws synthetic events from an HMM, with their true states as labels, to a file or to the service.",
        footer = "%nExample:%n  trellis simulate examples/machines.yaml --events 10000 --keys 20 -o events.csv")
final class SimulateCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(paramLabel = "MODEL", description = "An HMM's file.")
    Path modelFile;

    @Option(
            names = "--events",
            paramLabel = "N",
            description = "How many, over all keys; 0 never stops. Default: 1000.")
    long events = 1000;

    @Option(names = "--keys", paramLabel = "N", description = "How many keys take turns. Default: 1.")
    int keys = 1;

    @Option(names = "--rate", paramLabel = "N", description = "Events a second. Default: as fast as it can.")
    double rate;

    @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same events. Default: 1.")
    long seed = 1;

    @Option(names = "--no-labels", description = "Leave out the true states.")
    boolean unlabelled;

    @Option(names = "-o", paramLabel = "FILE", description = "The file to write. Default: standard output.")
    @Nullable
    Path file;

    @Mixin
    OutputFlag output;

    @Option(names = "--to-topic", description = "Publish them to the observations topic, under the model's name.")
    boolean toTopic;

    @Option(
            names = "--format",
            paramLabel = "avro|json",
            description = "With --to-topic, the encoding of the records. Default: avro.")
    Format format = Format.AVRO;

    @Option(
            names = "--batch",
            paramLabel = "N",
            description = "With --to-topic, put up to N of a key's events in one record.")
    int batch = 1;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) {
        Usage.requireRange(spec, "--events", (double) events, 0, 1e14);
        Usage.requireRange(spec, "--keys", keys, 1, 1e8);
        Usage.requireRange(spec, "--rate", rate, 0, 1e9);
        Usage.requireRange(spec, "--batch", batch, 1, Limits.BATCH_ROWS);
        Usage.require(spec, file == null || !toTopic, "choose -o or --to-topic");
        Usage.requireApart(spec, file, modelFile);
        Model model = terminal.readModel(modelFile);
        Hmm hmm = model.hmm();
        if (toTopic) {
            return kafka.with(terminal, cluster -> {
                try (Sender sender = new Sender(
                        cluster,
                        model.name(),
                        format,
                        Math.min(batch, model.definition().mostRows()))) {
                    draw(hmm, sender::send, () -> {});
                    sender.flush();
                    return 0;
                }
            });
        }
        if (file == null || Terminal.isStandard(file)) {
            write(hmm, terminal.out());
            return 0;
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            output.style = file.toString().matches(".*\\.(jsonl?|ndjson)") ? RowWriter.Style.JSONL : output.style;
            write(hmm, out);
            return 0;
        } catch (IOException e) {
            throw UserError.of(file, e);
        }
    }

    private void write(Hmm hmm, OutputStream out) {
        List<String> header = Stream.of(
                        hmm.usesTime() ? List.of("key", "time") : List.of("key"),
                        Field.names(hmm.fields()),
                        unlabelled ? List.<String>of() : List.of("label"))
                .flatMap(List::stream)
                .toList();
        RowWriter rows = output.to(out).apply(header);
        @Nullable Object[] cells = new Object[header.size()];
        draw(
                hmm,
                (key, event) -> {
                    cells[0] = key;
                    cells[1] = event.time();
                    cells[cells.length - 1] = event.label();
                    System.arraycopy(
                            event.values().cells(),
                            0,
                            cells,
                            event.timed() ? 2 : 1,
                            hmm.fields().size());
                    rows.write(cells);
                },
                rows::flush);
        rows.flush();
    }

    private void draw(Hmm hmm, BiConsumer<String, Event> action, Runnable beforePause) {
        Simulator simulator =
                events == 0 ? new Simulator(hmm, keys, seed) : new Simulator(hmm, keys, seed, events / keys + 1);
        RateLimiter pace = new RateLimiter(rate, beforePause);
        for (long drawn = 0; events == 0 || drawn < events; drawn++) {
            pace.await();
            int key = (int) (drawn % keys);
            Event event = simulator.next(key);
            action.accept("k" + key, unlabelled ? event.withLabel(null) : event);
        }
    }
}
