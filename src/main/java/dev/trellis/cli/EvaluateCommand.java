package dev.trellis.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.files.evaluate.Comparison;
import dev.trellis.files.evaluate.Evaluation;
import dev.trellis.files.evaluate.Table;
import dev.trellis.files.read.EventFile;
import dev.trellis.files.read.EventRow;
import dev.trellis.files.run.FileDecoding;
import dev.trellis.internal.format.OutputFile;
import dev.trellis.internal.text.Text;
import dev.trellis.model.Model;
import dev.trellis.service.client.TopicHistory;
import dev.trellis.service.cluster.Cluster;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code trellis evaluate}. */
@Command(
        description = "Scores HMMs and classifiers on a file or a topic, side by side. They learn nothing from it.",
        customSynopsis = {
            "trellis evaluate MODEL... EVENTS [OPTIONS]",
            "       trellis evaluate MODEL... --from-topic[=TOPIC] [OPTIONS]"
        },
        footer = "%nExample:%n  trellis evaluate examples/nile.yaml examples/nile.csv --report nile.html")
final class EvaluateCommand implements Action {
    @Spec
    CommandSpec spec;

    @Parameters(
            paramLabel = "FILE",
            description = "The models, and then the events: CSV or JSON Lines; - is standard input.")
    List<Path> files = new ArrayList<>();

    @Option(
            names = "--report",
            paramLabel = "FILE.html",
            description = "Also write a page with the figures and charts.")
    @Nullable
    Path report;

    @Option(
            names = "--from-topic",
            paramLabel = "TOPIC",
            arity = "0..1",
            fallbackValue = "observations",
            description = "Score on what the observations topic, or a source's, holds now.")
    @Nullable
    String topic;

    @Option(
            names = "--for",
            paramLabel = "NAME",
            description = "The model whose events to take from the topic. Default: the first model's name.")
    @Nullable
    String name;

    @Mixin
    FileFlags file;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) {
        int count = files.size() - (topic == null ? 1 : 0);
        Usage.require(spec, count > 0, "give one MODEL or more, and then EVENTS or --from-topic");
        Usage.require(spec, name == null || topic != null, "--for goes with --from-topic");
        Usage.require(spec, name == null || Model.isName(name), "--for takes a model's name");
        if (report != null) {
            checkReport(report);
        }
        Map<String, Model> models = readModels(files.subList(0, count), terminal);
        String word = topic;
        return word == null
                ? file.read(
                        terminal,
                        files.get(count),
                        Evaluation.needs(models.values()),
                        opened -> fromFile(opened, models, terminal))
                : kafka.with(
                        terminal, cluster -> fromTopic(cluster, cluster.topics().resolve(word), models, terminal));
    }

    /** The ending keeps {@code --report events.csv}, with the page's name forgotten, from overwriting the events. */
    private void checkReport(Path page) {
        Usage.require(
                spec, page.toString().matches("(?is).*\\.html?"), "--report takes a file whose name ends in .html");
        Path folder = page.toAbsolutePath().getParent();
        if (folder != null && !Files.isDirectory(folder)) {
            throw new UserError(page + ": there is no such folder");
        }
    }

    /** By their files' names, since a retrained model has the name of the one that it is to replace. */
    private Map<String, Model> readModels(List<Path> paths, Terminal terminal) {
        boolean distinct = paths.stream().map(Path::getFileName).distinct().count() == paths.size();
        Map<String, Model> models = new LinkedHashMap<>();
        for (Path path : paths) {
            Model model = terminal.readModel(path);
            Evaluation.requireScorable(path.toString(), model);
            String shown =
                    Terminal.isStandard(path) ? model.name() : String.valueOf(distinct ? path.getFileName() : path);
            Usage.require(spec, models.put(shown, model) == null, path + " is given twice");
        }
        return models;
    }

    private void fromFile(EventFile events, Map<String, Model> models, Terminal terminal) {
        Evaluation.Rejections rejections =
                (model, line, rejection) -> events.refuse(line, blame(models, model) + FileDecoding.cause(rejection));
        try (Evaluation evaluation = new Evaluation(events.name(), models, report != null, rejections)) {
            events.forEach(row -> evaluation.observe(row, Event.NO_TIME));
            if (evaluation.isEmpty()) {
                throw new UserError(events.name() + ": there are no events to score");
            }
            show(evaluation.finish(), terminal.text());
        }
    }

    private int fromTopic(Cluster cluster, String source, Map<String, Model> models, Terminal terminal) {
        String wanted = name != null ? name : models.values().iterator().next().name();
        TopicRefusals refusals = new TopicRefusals(source, terminal.err());
        TopicHistory history =
                new TopicHistory(cluster, source, kafka.configure(terminal).sources(), wanted, refusals::add);
        EventFile.Needs needs = Evaluation.needs(models.values());
        Evaluation.Rejections rejections =
                (model, place, rejection) -> refusals.add(place, blame(models, model) + rejection.message());
        try (Evaluation evaluation = new Evaluation(source, models, report != null, rejections)) {
            history.replay(
                    requireNonNull(needs.fields()),
                    needs.sequences(),
                    (key, event, origin) -> evaluation.observe(
                            new EventRow(TopicRefusals.place(origin), key, event), origin.timestamp()),
                    evaluation::end);
            if (evaluation.isEmpty()) {
                throw new UserError(
                        source + " holds no events for " + Text.quote(wanted) + "; name their model with --for");
            }
            show(evaluation.finish(), terminal.text());
        }
        return refusals.status();
    }

    private static String blame(Map<String, Model> models, String model) {
        return models.size() == 1 ? "" : model + ": ";
    }

    private void show(Comparison comparison, PrintWriter out) {
        print(comparison.summary(), out);
        for (String note : comparison.notes()) {
            out.println();
            out.println(note);
        }
        for (Table table : comparison.details()) {
            out.println();
            print(table, out);
        }
        if (report != null) {
            OutputFile.write(report, page -> page.write(comparison.html().getBytes(UTF_8)));
        }
    }

    private static void print(Table table, PrintWriter out) {
        out.println(table.title());
        TextTable.print(table.rows(), out);
    }
}
