package dev.trellis.cli;

import static java.util.Objects.requireNonNullElse;

import dev.trellis.internal.format.Node;
import dev.trellis.service.wire.Format;
import dev.trellis.service.wire.Source;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Settings that are not given as flags: a {@code TRELLIS_*} variable comes first, and then the configuration file. */
final class Configuration {
    private static final Path USUAL_FILE = Path.of("trellis.yaml");
    private static final Set<String> PATHS = Set.of("model", "data", "command-config");

    /** The flags that a variable or a key of the file may stand for. */
    private static final List<String> SETTINGS = List.of(
            "bootstrap-server",
            "command-config",
            "name",
            "schema-registry-url",
            "schema-registry-user",
            "schema-registry-token",
            "model",
            "default-model",
            "data",
            "host",
            "port",
            "advertised-host",
            "token",
            "kafka-port",
            "format",
            "threads",
            "partitions",
            "standby-replicas",
            "instance-id");

    static final Configuration NONE = new Configuration(USUAL_FILE, null);

    private final Path file;
    private final @Nullable Node root;

    private Configuration(Path file, @Nullable Node root) {
        this.file = file;
        this.root = root;
    }

    /** The value of a flag's variable, or null. */
    static @Nullable String fromEnvironment(ArgSpec argument, Map<String, String> environment) {
        String name =
                argument instanceof OptionSpec option ? option.longestName().substring(2) : "";
        String value = SETTINGS.contains(name) || name.equals("config")
                ? environment.get("TRELLIS_" + name.toUpperCase(Locale.ROOT).replace('-', '_'))
                : null;
        // Kubernetes sets TRELLIS_PORT to tcp://... in every pod of a namespace that has a service called trellis.
        return value == null || value.isEmpty() || (name.endsWith("port") && value.startsWith("tcp://")) ? null : value;
    }

    /** Reads the file, or trellis.yaml if there is one, and sets the command's flags that are still unset. */
    static Configuration apply(@Nullable Path given, CommandSpec command, Map<String, String> environment) {
        Path file = requireNonNullElse(given, USUAL_FILE);
        Configuration configuration =
                new Configuration(file, given != null || Files.exists(file) ? Node.read(file) : null);
        if (configuration.root != null) {
            configuration.root.only(
                    Stream.concat(SETTINGS.stream().map(Configuration::keyOf), Stream.of("kafka", "sources"))
                            .toArray(String[]::new));
            SETTINGS.forEach(name -> configuration
                    .find(keyOf(name))
                    .ifPresent(value -> configuration.set(command, name, value, environment)));
        }
        return configuration;
    }

    private static String keyOf(String flag) {
        return flag.equals("model")
                ? "models"
                : Pattern.compile("-(.)")
                        .matcher(flag)
                        .replaceAll(dash -> dash.group(1).toUpperCase(Locale.ROOT));
    }

    private Optional<Node> find(String key) {
        return root == null ? Optional.empty() : root.find(key);
    }

    private void set(CommandSpec command, String name, Node value, Map<String, String> environment) {
        OptionSpec option = command.findOption("--" + name);
        if (option == null
                || command.commandLine().getParseResult().hasMatchedOption(option)
                || fromEnvironment(option, environment) != null) {
            return;
        }
        if (option.isMultiValue()) {
            option.setValue((value.isList() ? value.items() : List.of(value))
                    .stream().map(this::path).toList());
        } else if (PATHS.contains(name)) {
            option.setValue(path(value));
        } else if (option.type() == Format.class) {
            option.setValue(Format.valueOf(value.oneOf("avro", "json").toUpperCase(Locale.ROOT)));
        } else {
            option.setValue(
                    option.type() == String.class ? value.text() : (Object) (int) value.whole(0, Integer.MAX_VALUE));
        }
    }

    private Path path(Node value) {
        return file.resolveSibling(value.text());
    }

    /** The embedded broker's port, if it is not the usual one, so that clients find it too. */
    Optional<String> kafkaPort(Map<String, String> environment) {
        return Optional.ofNullable(environment.get("TRELLIS_KAFKA_PORT"))
                .filter(port -> port.matches("\\d+"))
                .or(() -> find("kafkaPort").map(Node::text));
    }

    /** Native Kafka settings. */
    Map<String, String> kafka() {
        Map<String, String> settings = new HashMap<>();
        find("kafka").ifPresent(map -> map.entries().forEach((key, value) -> settings.put(key, value.text())));
        return settings;
    }

    List<Source> sources() {
        return find("sources").stream()
                .flatMap(list -> list.items().stream())
                .map(source -> Source.read(source, file))
                .toList();
    }
}
