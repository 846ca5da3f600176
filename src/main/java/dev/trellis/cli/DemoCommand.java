package dev.trellis.cli;

import dev.trellis.demo.Examples;
import dev.trellis.demo.Fleet;
import dev.trellis.demo.NileReport;
import dev.trellis.event.UserError;
import dev.trellis.files.TemporaryFolder;
import dev.trellis.model.Model;
import java.io.IOException;
import java.nio.file.Path;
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

    @Override
    public int run(Terminal terminal) throws InterruptedException {
        Model nile = Examples.model("nile.yaml");
        try (TemporaryFolder folder = TemporaryFolder.create()) {
            Instance instance =
                    folder.start(() -> Instance.start(flags(folder.path()), List.of(nile), terminal), Instance::close);
            new NileReport(instance.service(), nile, Examples.events("nile.csv", nile, terminal.err()))
                    .tell(terminal.text());
            if (stay) {
                runFleet(instance, terminal);
            }
        }
        return 0;
    }

    private static void runFleet(Instance instance, Terminal terminal) {
        try (Fleet fleet = new Fleet(instance.service().cluster(), terminal.err())) {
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
