package dev.trellis.cli;

import static java.util.Objects.requireNonNull;

import dev.trellis.event.Event;
import dev.trellis.event.UserError;
import dev.trellis.files.EventFile;
import dev.trellis.files.FileOptions;
import dev.trellis.files.Refusals;
import dev.trellis.files.TemporaryFolder;
import dev.trellis.model.Model;
import dev.trellis.model.ModelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code trellis demo}. */
@Command(
        description =
                "Sends the Nile's yearly flow through an embedded broker and the service, and prints what was decoded.",
        footer = "%nExample:%n  trellis demo --stay")
final class DemoCommand implements Action {
    @Option(names = "--stay", description = "Go on with a simulated fleet of machines, and the dashboard.")
    boolean stay;

    @Option(names = "--port", paramLabel = "PORT", description = "With --stay, the dashboard's port. Default: 8080.")
    int port = 8080;

    @Option(names = "--kafka-port", paramLabel = "PORT", description = "With --stay, the broker's port. Default: 9092.")
    int kafkaPort = 9092;

    /** Opens one of the example files, which the jar carries. */
    static InputStream example(String name) {
        return requireNonNull(DemoCommand.class.getResourceAsStream("/dev/trellis/examples/" + name));
    }

    static Model model(String name) {
        try (InputStream in = example(name)) {
            return ModelFiles.read(in, name);
        } catch (IOException e) {
            throw UserError.of(name, e);
        }
    }

    static List<Event> events(String name, Model model, Terminal terminal) {
        List<Event> events = new ArrayList<>();
        new EventFile(
                        example(name),
                        name,
                        FileOptions.DEFAULTS,
                        EventFile.Needs.of(model.definition()),
                        new Refusals(terminal.err()))
                .forEach(row -> events.add(row.event()));
        return events;
    }

    @Override
    public int run(Terminal terminal) throws InterruptedException {
        Model nile = model("nile.yaml");
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            Instance instance =
                    folder.start(() -> Instance.start(flags(folder.path()), List.of(nile), terminal), Instance::close);
            new NileStory(instance.service(), nile, events("nile.csv", nile, terminal)).tell(terminal.text());
            if (stay) {
                runFleet(instance, terminal);
            }
        }
        return 0;
    }

    private static void runFleet(Instance instance, Terminal terminal) {
        try (Fleet fleet = new Fleet(instance.service().cluster(), terminal)) {
            terminal.text()
                    .println("\nA simulated fleet is running, with synthetic data. Its dashboard is at "
                            + instance.url() + " until Ctrl-C.");
            fleet.runWhile(instance.service()::isLive);
        } catch (IOException e) {
            throw UserError.of("the examples", e);
        }
        throw instance.service().failure().join();
    }

    /** The demo reads no configuration, so that it can never write to a cluster of the user's. */
    private ServeCommand flags(Path folder) {
        ServeCommand flags = new ServeCommand();
        flags.kafka = KafkaOptions.unconfigured();
        flags.data = folder;
        flags.port = stay ? port : 0;
        flags.kafkaPort = stay ? kafkaPort : 0;
        flags.partitions = stay ? null : 1;
        return flags;
    }
}
