package dev.trellis.cli;

import dev.trellis.event.BadEvent;
import dev.trellis.event.UserError;
import dev.trellis.files.read.EventFile;
import dev.trellis.hmm.Hmm;
import dev.trellis.hmm.train.TrainedHmm;
import dev.trellis.hmm.train.Trainer;
import dev.trellis.internal.train.TrainingData;
import dev.trellis.internal.train.TrainingOptions;
import dev.trellis.model.HmmDefinition;
import dev.trellis.model.HmmSettings;
import dev.trellis.model.Model;
import dev.trellis.service.client.TopicHistory;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis train}. */
@Command(
        description =
                "Fits an HMM to a file or a topic, from a start model or from nothing. Rows with a label pin their state.",
        customSynopsis = {
            "trellis train [MODEL] EVENTS -o=MODEL [OPTIONS]",
            "       trellis train [MODEL] --from-topic[=TOPIC] -o=MODEL [OPTIONS]"
        },
        footer = "%nExample:%n  trellis train examples/nile.csv -o nile.yaml")
final class TrainCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            arity = "0..2",
            description = "The start model, if any, and then the events: CSV or JSON Lines; - is standard input.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "-o",
            paramLabel = "MODEL",
            required = true,
            description = "Where to write the model, as JSON or YAML by the ending.")
    Path output;

    @Option(
            names = "--from-topic",
            paramLabel = "TOPIC",
            arity = "0..1",
            fallbackValue = "observations",
            description = "Train on what the observations topic, or a source's, holds now.")
    @Nullable
    String topic;

    @Option(
            names = "--for",
            paramLabel = "NAME",
            description = "The model whose events to take from the topic, and the new model's name.")
    @Nullable
    String name;

    @Mixin
    TrainFlags flags;

    @Mixin
    FileFlags file;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) {
        int models = files.size() - (topic == null ? 1 : 0);
        Usage.require(
                spec, models == 0 || models == 1, "give EVENTS or --from-topic, after the start MODEL if there is one");
        Usage.requireApart(spec, output, topic == null ? files.get(models) : null);
        Usage.require(spec, name == null || Model.isName(name), "--for takes a model's name");
        flags.check(spec, models == 1);
        Path folder = output.toAbsolutePath().getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            throw new UserError(output + ": there is no such folder");
        }
        Model start = models == 1 ? terminal.readModel(files.get(0)) : null;
        Hmm hmm = start == null ? null : start.hmm();
        Consumer<TrainingData> fit = data -> terminal.writeModel(
                Model.of(
                        name != null ? name : start != null ? start.name() : Model.nameAfter(output),
                        new HmmDefinition(
                                fit(data, hmm, terminal.err()),
                                start == null
                                        ? HmmSettings.DEFAULTS
                                        : ((HmmDefinition) start.definition()).settings())),
                output);
        return topic == null ? fromFile(files.get(models), hmm, terminal, fit) : fromTopic(topic, start, terminal, fit);
    }

    private Hmm fit(TrainingData data, @Nullable Hmm start, PrintWriter err) {
        TrainingOptions options = flags.options();
        TrainedHmm trained;
        try (TrainProgress progress = new TrainProgress(options.iterations)) {
            options.listeners = progress::listener;
            trained = new Trainer(options).fit(data, start);
        }
        TrainReport.print(trained, data, err);
        return trained.hmm();
    }

    private int fromFile(Path events, @Nullable Hmm start, Terminal terminal, Consumer<TrainingData> fit) {
        return file.read(
                terminal,
                events,
                new EventFile.Needs(
                        start == null ? null : start.fields(), true, true, false, start != null && start.usesTime()),
                opened -> {
                    TrainingData data = new TrainingData(opened.fields(), start == null ? null : start.states());
                    LongAdder unknown = new LongAdder();
                    opened.forEach(row -> {
                        try {
                            if (data.add(row.key(), row.event())) {
                                unknown.increment();
                            }
                        } catch (BadEvent bad) {
                            opened.refuse(row.line(), bad.getMessage());
                        }
                    });
                    if (unknown.sum() > 0) {
                        terminal.err()
                                .println(unknown
                                        + " events have a symbol that the start model lacks, which counts as missing");
                    }
                    fit.accept(data);
                });
    }

    private int fromTopic(String word, @Nullable Model start, Terminal terminal, Consumer<TrainingData> fit) {
        return kafka.with(terminal, cluster -> {
            TopicRefusals refusals = new TopicRefusals(cluster.topics().resolve(word), terminal.err());
            TopicHistory source = new TopicHistory(
                    cluster,
                    cluster.topics().resolve(word),
                    kafka.configure(terminal).sources(),
                    name != null || start == null ? name : start.name(),
                    refusals::add);
            TrainingData data = start != null
                    ? new TrainingData(start.hmm().fields(), start.hmm().states())
                    : new TrainingData(
                            source.guessFields().stream()
                                    .filter(field -> !file.missing.contains(field.name()))
                                    .toList(),
                            null);
            source.readInto(data);
            fit.accept(data);
            return refusals.status();
        });
    }
}
