package dev.trellis.cli;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.event.UserError;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import dev.trellis.service.ResumePoint;
import dev.trellis.service.wire.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code trellis serve}. */
@Command(
        description = "Runs the service, with an embedded broker unless --bootstrap-server names another.",
        footer = "%nExample:%n  trellis serve --model examples/nile.yaml --format json")
final class ServeCommand implements Action {
    private static final int LAST_PORT = 65_535;

    @Spec
    CommandSpec spec;

    @Option(
            names = "--model",
            paramLabel = "FILE|DIR",
            description = "A model to publish, unless that version was published before.")
    List<Path> models = new ArrayList<>();

    @Option(
            names = "--default-model",
            paramLabel = "NAME",
            description = "The model of records that name none. Default: the only one given.")
    @Nullable
    String defaultModel;

    @Option(
            names = "--data",
            paramLabel = "DIR",
            description = "Where state, and the embedded broker's topics, are kept. Default: trellis-data.")
    Path data = Path.of("trellis-data");

    @Option(names = "--format", paramLabel = "avro|json", description = "The encoding of results. Default: avro.")
    Format format = Format.AVRO;

    @Option(names = "--port", paramLabel = "PORT", description = "The HTTP port. Default: 8080.")
    int port = 8080;

    @Option(
            names = "--host",
            paramLabel = "ADDRESS",
            description = "The HTTP address. Default: loopback. Any other needs --token.")
    String host = "127.0.0.1";

    @Option(
            names = "--advertised-host",
            paramLabel = "HOST",
            description = "The name by which other instances reach this one.")
    @Nullable
    String advertisedHost;

    @Option(
            names = "--token",
            paramLabel = "TOKEN",
            description = "The secret for the dashboard and the API, the same on all instances.")
    @Nullable
    String token;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "The embedded broker's port. Default: 9092.")
    int kafkaPort = 9092;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "Stream threads. Default: half the processors, up to 4.")
    int threads = Math.max(1, Math.min(4, Runtime.getRuntime().availableProcessors() / 2));

    @Option(
            names = "--partitions",
            paramLabel = "N",
            description = "Partitions of new topics. Default: 4 on the embedded broker, 12 on another.")
    @Nullable
    Integer partitions;

    @Option(
            names = "--standby-replicas",
            paramLabel = "N",
            description = "Warm copies of each partition's state on other instances. Default: 0.")
    int standbys;

    @Option(
            names = "--instance-id",
            paramLabel = "NAME",
            description = "A lasting name. Its partitions then wait for it through a short restart.")
    @Nullable
    String instanceId;

    @Option(
            names = "--resume-at",
            paramLabel = "earliest|latest",
            description =
                    "Where to go on in partitions whose committed offset is lost. Without it, such a start is refused.")
    @Nullable
    ResumePoint resumeAt;

    @Option(names = "--dry-run", description = "Show how a few records of each source map, and publish nothing.")
    boolean dryRun;

    @Mixin
    KafkaOptions kafka;

    @Override
    public int run(Terminal terminal) throws InterruptedException {
        List<Model> read = readModels(terminal);
        if (dryRun) {
            return kafka.with(
                    terminal,
                    cluster -> new DryRun(cluster, read, terminal.text())
                            .run(kafka.configure(terminal).sources()));
        }
        try (Instance instance = Instance.start(this, read, terminal)) {
            Runtime.getRuntime().addShutdownHook(new Thread(instance::close, "trellis-stop"));
            instance.runUntilStopped();
        }
        return 0;
    }

    /** Completes and checks the flags, and reads the models, all before anything starts. */
    List<Model> readModels(Terminal terminal) {
        kafka.configure(terminal);
        Usage.requireRange(spec, "--port", port, 0, LAST_PORT);
        Usage.requireRange(spec, "--kafka-port", kafkaPort, 0, LAST_PORT);
        Usage.requireRange(spec, "--threads", threads, 1, 1024);
        Usage.requireRange(spec, "--partitions", requireNonNullElse(partitions, 1), 1, 10_000);
        Usage.requireRange(spec, "--standby-replicas", standbys, 0, 100);
        Map<String, Path> files = new HashMap<>();
        List<Model> read = new ArrayList<>();
        for (Path file : models.stream().flatMap(ServeCommand::filesIn).toList()) {
            Model model = terminal.readModel(file);
            Path other = files.put(model.name(), file);
            if (other != null) {
                throw new UserError(other + " and " + file + " both hold a model called " + model.name());
            }
            read.add(model);
        }
        return read;
    }

    private static Stream<Path> filesIn(Path path) {
        if (!Files.isDirectory(path)) {
            return Stream.of(path);
        }
        try (Stream<Path> all = Files.list(path)) {
            return all
                    .filter(ModelFiles::isModelFile)
                    .filter(file -> !file.endsWith("trellis.yaml"))
                    .sorted()
                    .toList()
                    .stream();
        } catch (IOException e) {
            throw UserError.of(path, e);
        }
    }
}
