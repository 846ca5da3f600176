package dev.trellis.cli;

import dev.trellis.model.HmmDefinition;
import dev.trellis.model.Model;
import dev.trellis.service.models.ModelEntry;
import dev.trellis.service.models.ModelStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code trellis model} and its subcommands. */
@Command(
        description = "Checks, publishes, lists, exports, rolls back and removes models.",
        footer = "%nExample:%n  trellis model put examples/nile.yaml",
        subcommands = {
            ModelCommand.Check.class,
            ModelCommand.Put.class,
            ModelCommand.ListAll.class,
            ModelCommand.Get.class,
            ModelCommand.Rollback.class,
            ModelCommand.Delete.class
        })
final class ModelCommand {
    /** A subcommand that works on a cluster's models. */
    abstract static class OnCluster implements Action {
        @Mixin
        KafkaOptions kafka;

        abstract void run(ModelStore store, Terminal terminal);

        @Override
        public int run(Terminal terminal) {
            return kafka.with(terminal, cluster -> {
                try (ModelStore store = ModelStore.open(cluster)) {
                    run(store, terminal);
                    return 0;
                }
            });
        }
    }

    @Command(
            name = "check",
            description = "Validates a model file, without a broker.",
            footer = "%nExample:%n  trellis model check examples/nile.yaml")
    static final class Check implements Action {
        @Parameters(paramLabel = "FILE", description = "A model file.")
        Path file;

        @Override
        public int run(Terminal terminal) {
            Model model = terminal.readModel(file);
            terminal.text()
                    .println(model.name() + " (" + model.definition().kind() + ", version " + model.version()
                            + ") is valid: " + model.definition().summary());
            if (model.definition() instanceof HmmDefinition hmm
                    && hmm.hmm().canHaveOutliers()
                    && hmm.hmm().outliers() == 0) {
                terminal.text()
                        .println(
                                "It has no guard against wild readings, so one faulty value can change a key's state. `outliers: 0.001` adds one");
            }
            return 0;
        }
    }

    @Command(
            name = "put",
            description = "Publishes a model file as the active version.",
            footer = "%nExample:%n  trellis model put examples/nile.yaml")
    static final class Put implements Action {
        @Parameters(paramLabel = "FILE", description = "A model file.")
        Path file;

        @Mixin
        QueryFlags query;

        @Mixin
        KafkaOptions kafka;

        @Override
        public int run(Terminal terminal) {
            Model model = query.applyTo(terminal.readModel(file));
            return kafka.with(terminal, cluster -> {
                try (ModelStore store = ModelStore.create(cluster)) {
                    terminal.text()
                            .println(model.name() + (store.put(model) ? " is now" : " was already") + " at version "
                                    + model.version());
                    return 0;
                }
            });
        }
    }

    @Command(name = "list", description = "Lists the models in service.", footer = "%nExample:%n  trellis model list")
    static final class ListAll extends OnCluster {
        @Override
        void run(ModelStore store, Terminal terminal) {
            List<List<String>> rows = new ArrayList<>(List.of(List.of("NAME", "KIND", "VERSION", "EARLIER")));
            for (ModelEntry entry : store.list()) {
                ModelEntry.Release active = entry.active().orElseThrow();
                rows.add(List.of(
                        entry.name(),
                        active.kind(),
                        active.version(),
                        Integer.toString(entry.history().size() - 1)));
            }
            TextTable.print(rows, terminal.text());
        }
    }

    @Command(
            name = "get",
            description = "Exports the active version, with what it has learned.",
            footer = "%nExample:%n  trellis model get nile -o nile.yaml")
    static final class Get extends OnCluster {
        @Parameters(paramLabel = "NAME", description = "A model's name.")
        String name;

        @Option(
                names = "-o",
                paramLabel = "FILE",
                description =
                        "Write JSON or YAML there, by its ending. Default: JSON on standard output, which is YAML too.")
        @Nullable
        Path file;

        @Override
        void run(ModelStore store, Terminal terminal) {
            if (file == null) {
                terminal.write(store.learned(name).document().toJson(true));
            } else {
                terminal.writeModel(store.learned(name), file);
            }
        }
    }

    @Command(
            name = "rollback",
            description = "Goes back to the version before the active one.",
            footer = "%nExample:%n  trellis model rollback nile")
    static final class Rollback extends OnCluster {
        @Parameters(paramLabel = "NAME", description = "A model's name.")
        String name;

        @Override
        void run(ModelStore store, Terminal terminal) {
            terminal.text().println(name + " is back at version " + store.rollback(name));
        }
    }

    @Command(
            name = "delete",
            description = "Removes a model, its versions and what it has learned, and ends its sequences.",
            footer = "%nExample:%n  trellis model delete nile")
    static final class Delete extends OnCluster {
        @Parameters(paramLabel = "NAME", description = "A model's name.")
        String name;

        @Override
        void run(ModelStore store, Terminal terminal) {
            store.delete(name);
            terminal.text().println(name + " is deleted");
        }
    }
}
